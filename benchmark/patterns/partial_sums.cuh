// The sparse product of cuSPARSE, by each of its algorithms for compressed rows, after its preprocessing.
#pragma once

#include "../cuda_baselines.cuh"
#include "partial_sums.hpp"

#include <cusparse.h>

#include <memory>

namespace bench {

class CusparseProduct {
public:
    CusparseProduct(Sparse<ferry::Cuda> const& a, cusparseSpMVAlg_t algorithm) : algorithm_(algorithm) {
        check(cusparseCreate(&handle_));
        check(cusparseSetStream(handle_, rawStream()));
        check(cusparseCreateCsr(&matrix_, a.y.size(), a.x.size(), a.values.size(), a.offsets.data(), a.columns.data(),
                                a.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                CUDA_R_64F));
        check(cusparseCreateDnVec(&x_, a.x.size(), a.x.data(), CUDA_R_64F));
        check(cusparseCreateDnVec(&y_, a.y.size(), a.y.data(), CUDA_R_64F));
        std::size_t bytes = 0;
        call(cusparseSpMV_bufferSize, &bytes);
        cudaMalloc(&buffer_, bytes);
#if CUSPARSE_VERSION >= 12300
        call(cusparseSpMV_preprocess, buffer_);
#endif
    }
    CusparseProduct(CusparseProduct const&) = delete;
    CusparseProduct& operator=(CusparseProduct const&) = delete;
    ~CusparseProduct() {
        cudaFree(buffer_);
        cusparseDestroyDnVec(y_);
        cusparseDestroyDnVec(x_);
        cusparseDestroySpMat(matrix_);
        cusparseDestroy(handle_);
    }

    void run() const { call(cusparseSpMV, buffer_); }

private:
    static void check(cusparseStatus_t status) {
        if (status != CUSPARSE_STATUS_SUCCESS) {
            throw std::runtime_error(cusparseGetErrorString(status));
        }
    }

    template <class F>
    void call(F f, auto* last) const {
        double const one = 1;
        double const zero = 0;
        check(f(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, x_, &zero, y_, CUDA_R_64F, algorithm_, last));
    }

    cusparseSpMVAlg_t algorithm_;
    cusparseHandle_t handle_{};
    cusparseSpMatDescr_t matrix_{};
    cusparseDnVecDescr_t x_{};
    cusparseDnVecDescr_t y_{};
    void* buffer_ = nullptr;
};

inline std::vector<Run> productByCusparse(Sparse<ferry::Cuda> const& a) {
    std::vector<Run> runs;
    for (cusparseSpMVAlg_t const algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
        auto const product = std::make_shared<CusparseProduct>(a, algorithm);
        runs.push_back(repeated(Bench<ferry::Cuda>::batch, [product] { product->run(); }, InCuda::wait));
    }
    return runs;
}

} // namespace bench
