// ferry's operations as MPI's.
#pragma once

#include <ferry/core/operators.hpp>
#include <ferry/interop/mpi_channel.hpp>

#include <cstring>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Whether MPI's predefined operation gives what `Op` does. It has no rule for NaN, no sum of bool and no integers of
/// 128 bits; and some libraries saturate sums of narrow integers, or compare unsigned ones as signed.
template <class Op, class T>
inline constexpr bool mpiReduces = (Scalar<T>::bits == 32 || Scalar<T>::bits == 64) &&
                                   (std::same_as<Op, Plus> || kindOf<T> == ScalarKind::signedInteger);

/// The type and the operation for `MPI_Allreduce`: predefined where those are right, and else made of `Op` itself.
template <class Op, class T>
class MpiReduction {
public:
    MpiReduction() {
        if constexpr (mpiReduces<Op, T>) {
            type = predefinedType();
            op = std::same_as<Op, Plus> ? MPI_SUM : std::same_as<Op, Minimum> ? MPI_MIN : MPI_MAX;
        } else {
            checkMpi(MPI_Type_contiguous(sizeof(T), MPI_BYTE, &type), "MPI_Type_contiguous");
            checkMpi(MPI_Type_commit(&type), "MPI_Type_commit");
            constexpr int commutes = Floating<T> ? 0 : 1; // of two zeros the first wins, on every rank
            checkMpi(MPI_Op_create(&combine, commutes, &op), "MPI_Op_create");
        }
    }
    MpiReduction(MpiReduction const&) = delete;
    MpiReduction& operator=(MpiReduction const&) = delete;
    ~MpiReduction() {
        if constexpr (!mpiReduces<Op, T>) {
            MPI_Op_free(&op);
            MPI_Type_free(&type);
        }
    }

    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op op = MPI_OP_NULL;

private:
    static MPI_Datatype predefinedType() {
        if constexpr (Floating<T>) {
            return sizeof(T) == 4 ? MPI_FLOAT : MPI_DOUBLE;
        } else if constexpr (Signed<T>) {
            return sizeof(T) == 4 ? MPI_INT32_T : MPI_INT64_T;
        } else {
            return sizeof(T) == 4 ? MPI_UINT32_T : MPI_UINT64_T;
        }
    }

    /// MPI's own buffers of bytes need not be aligned for `T`.
    // NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
    static void combine(void* earlier, void* later, int* count, MPI_Datatype* /*type*/) {
        std::size_t const bytes = static_cast<std::size_t>(*count) * sizeof(T);
        for (std::size_t at = 0; at < bytes; at += sizeof(T)) {
            T a;
            T b;
            std::memcpy(static_cast<void*>(&a), static_cast<std::byte const*>(earlier) + at, sizeof(T));
            std::memcpy(static_cast<void*>(&b), static_cast<std::byte const*>(later) + at, sizeof(T));
            T const result = Op{}(a, b);
            std::memcpy(static_cast<std::byte*>(later) + at, &result, sizeof(T));
        }
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
