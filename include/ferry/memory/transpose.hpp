// A copy between two orders of memory, tile by tile, so that both its reads and its writes run along cache lines.
#pragma once

#include <ferry/contract/accelerator.hpp>
#include <ferry/contract/work.hpp>
#include <ferry/core/block.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// g++ gathers floats into a vector in registers, and integers through memory, at half the speed. Only the x87 would
/// change their bits, and a SYCL device may lack double.
template <std::size_t Bytes, bool Floats = __FLT_EVAL_METHOD__ == 0 && !FERRY_DETAIL_SYCL>
using WordOfSize = std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>,
                                      std::conditional_t<Floats, std::conditional_t<Bytes == 4, float, double>,
                                                         std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

template <std::size_t Size, std::size_t Alignment>
struct alignas(Alignment) Words {
    WordOfSize<Alignment> words[Size / sizeof(WordOfSize<Alignment>)];
};

/// What `T` is moved as, so that types of one size and alignment share a kernel.
template <class T>
using MovedAs = std::conditional_t<sizeof(T) == alignof(T) && sizeof(T) <= 8, WordOfSize<sizeof(T)>,
                                   Words<sizeof(T), (alignof(T) < 16 ? alignof(T) : 16)>>;

/// Copies a batch of matrices. The source is quickest along their columns, and the destination along their rows.
template <class Word, int BatchRank>
struct TransposeKernel {
    static constexpr Index side = sizeof(Word) <= 32 ? 32 : 16;

    using Items = Shape<8, 32>;
    struct Shared {
        Word tile[side][side + 1];
    };

    template <class E>
    struct Matrices {
        E* data = nullptr;
        Vec<2> strides;
        Vec<BatchRank> batchStrides;

        FERRY_DETAIL_INLINE FERRY_FN E* at(Vec<BatchRank> const& matrix, Vec<2> const& position) const {
            Index offset = position[0] * strides[0] + position[1] * strides[1];
            for (int d = 0; d < BatchRank; ++d) {
                offset += matrix[d] * batchStrides[d];
            }
            return data + offset;
        }
    };

    template <class Block>
    FERRY_DETAIL_INLINE FERRY_FN void operator()(Block const& block, Shared& shared) const {
        if constexpr (decltype(block.lanes)::concurrent) {
            moveTile(block, shared);
        } else { // a compiler vectorises the loops only where it sees that the tile is apart from both matrices
            Shared own;
            moveTile(block, own);
        }
    }

    template <class Block>
    FERRY_DETAIL_INLINE FERRY_FN void moveTile(Block const& block, Shared& shared) const {
        if (from.strides[1] == 1 && to.strides[0] == 1) {
            moveTile(block, shared, 1, 1);
        } else {
            moveTile(block, shared, from.strides[1], to.strides[0]);
        }
    }

    template <class Block>
    FERRY_DETAIL_INLINE FERRY_FN void moveTile(Block const& block, Shared& shared, Index readStep,
                                               Index writeStep) const {
        Vec<BatchRank> const matrix = detail::unflatten(block.index()[0], batch);
        Vec<2> const corner{block.index()[1] * side, block.index()[2] * side};
        Vec<2> const left = extent - corner;
        Word const* const source = from.at(matrix, corner);
        Word* const target = to.at(matrix, corner);
        Index const readPitch = from.strides[0];
        Index const writePitch = to.strides[1];
        block.forEach(Shape<side, side>{}, left,
                      [&](Vec<2> i) { shared.tile[i[0]][i[1]] = source[i[0] * readPitch + i[1] * readStep]; });
        block.sync();
        block.forEach(Shape<side, side>{}, Vec<2>{left[1], left[0]},
                      [&](Vec<2> i) { target[i[0] * writePitch + i[1] * writeStep] = shared.tile[i[1]][i[0]]; });
    }

    Matrices<Word> to;
    Matrices<Word const> from;
    Vec<2> extent;
    Vec<BatchRank> batch = Vec<BatchRank>::all(1);
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_KERNEL_CODE

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// Two boxes of one shape, of `Rank` dimensions before they were collapsed, in the order of the destination's memory.
template <class Word, int Rank>
class Transposition {
public:
    /// Larger elements fill their cache lines on their own.
    static constexpr bool possible = Rank > 1 && sizeof(Word) <= 128;

    Transposition(Box const& to, Box const& from) : to_(to), from_(from), column_(to.rank - 1) {
        auto const distance = [&](int d) {
            return from.stride[d] == 0 ? INT64_MAX : greater(from.stride[d], -from.stride[d]);
        };
        for (int d = 0; d < to.rank; ++d) {
            column_ = distance(d) < distance(column_) ? d : column_;
        }
    }

    /// Whether the order changes, among runs of bytes that are short.
    bool needed() const { return column_ != row() && (to_.rowBytes == unit || to_.rowBytes < 32); }

    /// Whether a GPU's block would find too little to do in a tile.
    bool narrow() const { return lesser(to_.extent[row()], to_.extent[column_]) < 8; }

    template <class Executor>
    Ref<Operation> operation() const {
        Kernel const kernel = this->kernel();
        Vec<3> const grid{kernel.batch.product(), ceilDiv(kernel.extent[0], Kernel::side),
                          ceilDiv(kernel.extent[1], Kernel::side)};
        return detail::makeOperation([=]([[maybe_unused]] backend::Target const& target) {
            if constexpr (compiledInThisPass<Executor>) {
                Executor::launch(target, grid, 0, kernel);
            }
        });
    }

private:
    using Kernel = TransposeKernel<Word, (Rank > 3 ? Rank - 2 : 1)>;
    static constexpr auto unit = static_cast<Index>(sizeof(Word));

    int row() const { return to_.rank - 1; }

    Kernel kernel() const {
        Kernel result;
        result.extent = {to_.extent[row()], to_.extent[column_]};
        result.to = {reinterpret_cast<Word*>(to_.data), Vec{to_.stride[row()], to_.stride[column_]} / unit, {}};
        result.from = {reinterpret_cast<Word*>(from_.data), Vec{from_.stride[row()], from_.stride[column_]} / unit, {}};
        int count = 0;
        auto const addBatch = [&](Index length, Index toStride, Index fromStride) {
            result.batch[count] = length;
            result.to.batchStrides[count] = toStride / unit;
            result.from.batchStrides[count++] = fromStride / unit;
        };
        for (int d = 0; d < row(); ++d) {
            if (d != column_) {
                addBatch(to_.extent[d], to_.stride[d], from_.stride[d]);
            }
        }
        if (to_.rowBytes != unit) {
            addBatch(to_.rowBytes / unit, unit, unit);
        }
        return result;
    }

    Box to_;
    Box from_;
    int column_; // the dimension along which the source is quickest
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
