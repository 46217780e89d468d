// Positions grouped by a small key. A back end without a form of its own sorts them, and searches for each bin; or
// if they are few, it compares all with all.
#pragma once

#include <ferry/algorithm/sequence.hpp>
#include <ferry/algorithm/validate.hpp>
#include <ferry/contract/grouping.hpp>
#include <ferry/kernel/team_loops.hpp>

FERRY_DETAIL_BEGIN_KERNEL_CODE
namespace ferry::inline FERRY_DETAIL_ABI::detail::binning {

/// The numbers of bins are sorted a word at a time, so that one sort of narrow keys serves them all.
using Word = std::uint32_t;
inline constexpr int wordBits = 32;

template <class O, class K>
struct TakeWords {
    FERRY_FN void operator()(Index i, Word* words, O* order, BinOfKey<K> const& binOf, int shift) const {
        if (shift == 0) {
            order[i] = static_cast<O>(i);
        }
        words[i] = static_cast<Word>(binOf(shift == 0 ? i : static_cast<Index>(order[i])) >> shift);
    }
};

template <class C, class O, class K>
struct FindStarts {
    C* offsets;
    Word const* words; // null where they are not the whole numbers
    O const* order;
    Index size;
    BinOfKey<K> binOf;

    FERRY_FN void operator()(Index bin) const {
        auto const binAt = [&](Index i) {
            return words != nullptr ? Index{words[i]} : binOf(static_cast<Index>(order[i]));
        };
        offsets[bin] = static_cast<C>(detail::firstAbove(binAt, 0, size, bin - 1));
    }
};

template <class Executor, class C, class O, class K>
void bySorting(Steps<Executor> const& steps, C* offsets, O* order, Index size, BinOfKey<K> const& binOf) {
    using Own = AlgorithmsOf<Executor>;
    auto* const words = steps.scratch.template take<Word>(size);
    for (int shift = 0; shift < binOf.bits(); shift += wordBits) {
        steps.forEach(Vec{size}, TakeWords<O, K>{}, words, order, binOf, shift);
        if constexpr (requires { Own::radixSort(steps.target, steps.scratch, words, order, size, Less{}, wordBits); }) {
            Own::radixSort(steps.target, steps.scratch, words, order, size, Less{},
                           lesser(binOf.bits() - shift, wordBits));
        } else {
            sorting::sort(steps, words, order, size, Less{});
        }
    }
    steps.forEach(Vec{binOf.bins + 1},
                  FindStarts<C, O, K>{offsets, binOf.bits() <= wordBits ? words : nullptr, order, size, binOf});
}

/// For each position, and then for each offset, a group counts the positions that come before it. That is one launch,
/// in which the whole device takes part, where a sort of so few keys would leave it waiting for one block.
template <class C, class O, class K>
struct CountEarlier {
    static constexpr int width = 32;
    static constexpr int perBlock = 16;
    static constexpr int positionBits = 13;
    static constexpr int mostKeys = 1 << positionBits;
    using Items = Shape<perBlock * width>;

    /// Up to here it is quicker than the sort.
    static bool pays(Index size, Index bins, DeviceProperties const& device) {
        return size <= mostKeys && bins < Index{1} << (wordBits - positionBits) &&
               static_cast<std::size_t>(size) * sizeof(Word) <= device.maxSharedBytes / 2 &&
               size + bins <= (Index{device.processors} << 18U) / greater<Index>(size, 1024);
    }

    C* offsets;
    O* order;
    int size;
    BinOfKey<K> binOf;

    /// Ordered as the result is.
    FERRY_FN static Word wordOf(Index bin, Index position) { return static_cast<Word>(bin * mostKeys + position); }

    template <class B>
    FERRY_FN void operator()(B const& block) const {
        Word* const words = block.template dynamicShared<Word>().data();
        block.forEach(size, [&](Index i) { words[i] = wordOf(binOf(i), i); });
        block.sync();
        ferry::forEachGroup(ferry::groups<width>(block), [&](auto const& group) {
            Index const number = block.index()[0] * perBlock + group.index();
            if (Index const bin = number - size; bin <= binOf.bins) {
                Word const own = bin < 0 ? words[number] : wordOf(bin, 0);
                int const earlier = ferry::transformReduce(group, width, 0, Plus{}, [&](Index lane) {
                    int count = 0;
                    for (auto other = static_cast<int>(lane); other < size; other += width) {
                        count += words[other] < own ? 1 : 0;
                    }
                    return count;
                });
                group.once([&] {
                    if (bin < 0) {
                        order[earlier] = static_cast<O>(number);
                    } else {
                        offsets[bin] = static_cast<C>(earlier);
                    }
                });
            }
        });
    }
};

template <class Executor, class C, class O, class K>
void run(Steps<Executor> const& steps, C* offsets, O* order, Index size, BinOfKey<K> const& binOf) {
    using Own = AlgorithmsOf<Executor>;
    using Count = CountEarlier<C, O, K>;
    if constexpr (requires { Own::binBy(steps.target, steps.scratch, offsets, order, size, binOf); }) {
        Own::binBy(steps.target, steps.scratch, offsets, order, size, binOf);
    } else if (!Count::pays(size, binOf.bins, steps.target.driver.properties)) {
        binning::bySorting(steps, offsets, order, size, binOf);
    } else if (!steps.scratch.measuring()) {
        Executor::launch(steps.target, Vec{ceilDiv(size + binOf.bins + 1, Count::perBlock)},
                         static_cast<std::size_t>(size) * sizeof(Word),
                         Count{offsets, order, static_cast<int>(size), binOf});
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::binning
FERRY_DETAIL_END_KERNEL_CODE

namespace ferry::inline FERRY_DETAIL_ABI {
namespace detail {

template <class I>
void requireHoldsKeys(char const* what, Index size) {
    if (!detail::fitsIn<I>(size)) {
        fail(ErrorCode::invalidArgument, "binBy: the type of %s cannot hold %lld, the number of keys; use ferry::Index",
             what, static_cast<long long>(size));
    }
}

template <class Acc, class C, class O, class K>
void submitBinBy(AlgorithmCall<Acc>& call, Bound<C, 1> const& starts, Bound<O, 1> const& positions,
                 Bound<K const, 1> const& from) {
    Index const size = from.span.size();
    Index const bins = starts.span.size() - 1;
    detail::requireEqualExtents("binBy", positions, from);
    detail::requireApart("binBy", positions, from);
    detail::requireApart("binBy", starts, from);
    detail::requireApart("binBy", starts, positions);
    detail::requireHoldsKeys<C>("offsets", size);
    detail::requireHoldsKeys<O>("order", size);
    if (size != 0 && bins < 1) {
        fail(ErrorCode::invalidArgument,
             "binBy: there are keys but no bin; offsets has %lld elements, and needs one more than the bins",
             static_cast<long long>(starts.span.size()));
    }
    if (size != 0) {
        call.submit([at = starts.span.data(), to = positions.span.data(), in = from.span, bins](auto const& steps) {
            detail::validateIndices(steps, Numbers::binKeys, in, bins);
            binning::run(steps, at, to, in.size(), BinOfKey<K>{in.data(), bins});
        });
    } else if (bins >= 0) {
        call.submission.submit(new TransferOperation(call.submission.queue.driver,
                                                     {starts.box(), starts.place(), {}, {}, detail::patternOf(C{0})}));
    }
}

} // namespace detail

/// Groups the positions of `keys`, which are from 0 to `offsets.size() - 2`, in the order of `queue`: those whose key
/// is `b` go to `order[offsets[b]]` up to `order[offsets[b + 1]]`, ascending. Throws `Error` where the sizes of `order`
/// and `keys` differ, any two overlap, there are keys but no bin, or the type of a result cannot hold the size.
template <Accelerator Acc, Operand Offsets, Operand Order, Operand Keys>
    requires detail::WholeNumber<detail::ValueOf<Offsets>> && detail::WholeNumber<detail::ValueOf<Order>> &&
             std::integral<detail::ValueOf<Keys>>
void binBy(Queue<Acc> const& queue, Offsets&& offsets, Order&& order, Keys&& keys,
           detail::Location where = detail::Location::current()) {
    if constexpr (detail::areSequences<Offsets, Order, Keys>()) {
        detail::AlgorithmCall<Acc> call(queue, "binBy", where);
        auto const starts = call.writes(std::forward<Offsets>(offsets));
        auto const positions = call.writes(std::forward<Order>(order));
        auto const from = call.reads(std::forward<Keys>(keys));
        detail::submitBinBy(call, starts, positions, from);
    }
}

} // namespace ferry::inline FERRY_DETAIL_ABI
