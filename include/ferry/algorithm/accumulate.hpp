// A launch with Accumulators among its arguments: which of the ways to add up it takes.
#pragma once

#include <ferry/algorithm/call.hpp>
#include <ferry/algorithm/private_copies.hpp>
#include <ferry/algorithm/shared_bins.hpp>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

template <class Acc>
struct Accumulation {
    using Executor = typename Acc::Executor;
    static constexpr bool onThreads = std::same_as<Executor, backend::HostExecutor>;

    template <int Rank, class Kernel, class... Args>
    static Ref<Operation> forEach(Submission& submission, Range<Rank> const& range, Kernel kernel,
                                  Args const&... args) {
        if constexpr (onThreads) {
            return inCopies(
                submission, range.size(),
                [=](auto executor, Index first, Index last, auto const&... own) {
                    if ((AccumulatorAccess::exclusive(own) && ...)) {
                        executor.positions(first, last, range, WithoutAtomics<Rank, Kernel>{kernel}, own...);
                    } else {
                        executor.positions(first, last, range, kernel, own...);
                    }
                },
                args...);
        } else {
            if constexpr (DeviceExecutor<Executor>) {
                if (BinPlan const plan(submission.queue.driver.properties, range.size(), args...); plan.bytes() != 0) {
                    return inBins(plan, range, kernel, std::index_sequence_for<Args...>{}, args...);
                }
            }
            return detail::forEachOperation<Executor>(submission.work, range, std::move(kernel), args...);
        }
    }

    /// A GPU's blocks are too many for each to have bins.
    template <int Rank, class Kernel, class... Args>
    static Ref<Operation> launch([[maybe_unused]] Submission& submission, Vec<Rank> const& grid, std::size_t bytes,
                                 Kernel const& kernel, Args const&... args) {
        if constexpr (onThreads) {
            return inCopies<Kernel::Items::size>(
                submission, grid.product(),
                [=](auto executor, Index first, Index last, auto const&... own) {
                    executor.blocks(first, last, grid, bytes, kernel, own...);
                },
                args...);
        } else {
            return detail::launchOperation<Executor>(grid, bytes, kernel, args...);
        }
    }

private:
    template <Index CallsEach = 1, class Part, class... Args>
    static Ref<Operation> inCopies(Submission& submission, Index size, Part const& part, Args const&... args) {
        CopyPlan<sizeof...(Args)> plan(submission.queue.driver.properties, size * CallsEach, trialsOf<Part>, args...);
        try {
            plan.memory = plan.bytes() == 0 ? nullptr : detail::scratchFor<Acc>(submission, plan.bytes());
        } catch (Error const& error) { // without copies it is only slower
            if (error.code() != ErrorCode::outOfMemory) {
                throw;
            }
        }
        return detail::makeOperation([=]([[maybe_unused]] backend::Target const& target) {
            if constexpr (compiledInThisPass<Executor>) {
                detail::runInCopies<Executor>(target, plan, size, part, std::index_sequence_for<Args...>{}, args...);
            }
        });
    }

    template <std::size_t N, int Rank, class Kernel, std::size_t... I, class... Args>
    static Ref<Operation> inBins(BinPlan<N> const& plan, Range<Rank> const& range, Kernel const& kernel,
                                 std::index_sequence<I...> /*all*/, Args const&... args) {
        using Blocks = InSharedBins<Rank, Kernel, Args...>;
        Vec<Rank> const stride = detail::unflatten(plan.blocks * Blocks::Items::size, range.extent());
        return detail::launchOperation<Executor>(Vec{plan.blocks}, plan.bytes(),
                                                 Blocks{range, stride, plan.copies, kernel},
                                                 Placed<Args>{args, plan.offsets[I]}...);
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
