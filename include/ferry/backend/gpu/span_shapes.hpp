// The test at a launch of the extents and strides of its Spans. backend/gpu/rebuilt.hpp tells a kernel of the outcome.
#pragma once

#include <ferry/backend/gpu/interior.hpp>
#include <ferry/backend/gpu/words.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// The most that a kernel may assume of separate `values`, which have `forms`, in a loop from
/// `begin` up to `end`.
FERRY_DETAIL_OUTLINE inline Assumes mayAssume(Form const* forms, void* const* values, AnyVec const& begin,
                                              AnyVec const& end) {
    int const rank = begin.rank();
    Word bits = 0; // of all numbers that must fit an `int`
    for (int d = 0; d < rank; ++d) {
        bits |= static_cast<Word>(begin[d] | (end[d] - 1));
    }
    bool found = false;
    bool same = canShareShape(rank);
    Word shared[5] = {}; // extents, and then strides
    for (; forms->spans != nullptr; ++forms, ++values) {
        for (SpanPlace const* span = forms->spans; span->rank != 0; ++span) {
            Word numbers[2 * maxRank];
            __builtin_memcpy(numbers, static_cast<char const*>(*values) + sizeof(Word) * Word(span->start + 1),
                             sizeof(Word) * Word(2 * span->rank));
            for (int k = 0; k < 2 * span->rank - 1; ++k) {
                bits |= numbers[k];
            }
            int const further = span->rank - rank;
            if (same && further >= 0) {
                for (int k = 0; k < 2 * rank - 1; ++k) {
                    Word const number = numbers[k + (k < rank ? further : 2 * further)];
                    same = same && (!found || number == shared[k]) && (k >= rank || number <= largestShared);
                    shared[k] = number;
                }
                found = true;
            }
        }
    }
    return bits > INT32_MAX ? Assumes::nothing : found && same ? Assumes::oneShape : Assumes::separate;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_BOOKKEEPING
