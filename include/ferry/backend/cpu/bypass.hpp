// A launch that is large enough for its outputs to bypass the caches.
#pragma once

#include <ferry/backend/cpu/batches.hpp>
#include <ferry/backend/cpu/launch.hpp>
#include <ferry/backend/cpu/output_proof.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu {

/// Runs the positions from `first` on in batches, and returns the first that no further copy would run.
FERRY_DETAIL_OUTLINE inline Index runBatches(Launch const& launch, Outputs const& outputs, ProvenArrays const& arrays,
                                             Index first, Index last) {
    Rebinding::Slot moved[mostPointers];
    std::memcpy(moved, arrays.slots, sizeof *moved * static_cast<std::size_t>(arrays.count));
    Batches batch(outputs, moved, first, last);
    while (launch.code.further(launch, batch.first, batch.last, moved, launch.choice.way)) {
        if (!batch.next()) {
            return last;
        }
    }
    return batch.first;
}

/// A trial of the copies compares stretches that do not bypass.
FERRY_DETAIL_OUTLINE inline void runLarge(Launch const& launch, backend::Target const& target, Outputs&& outputs,
                                          ProvenArrays const& arrays) {
    if (cpu::tuningSetting() == Tuning::off ||
        !outputs.find(arrays, cpu::cachedBytes(target.driver.properties.processors))) {
        return launch.run(target);
    }
    auto const inBatches = [&](Index first, Index last) {
        if (Index const left = cpu::runBatches(launch, outputs, arrays, first, last); left < last) {
            launch.code.general(launch, left, last);
        }
    };
    bool const bypasses = launch.notes.bypass.wanted() && launch.plan.trial == nullptr;
    Nanoseconds const start = now();
    bypasses ? target.driver.parallelFor(launch.size, backend::Loop(inBatches, &launch.notes.cost))
             : launch.run(target);
    launch.notes.bypass.note(bypasses, now() - start, launch.size, target.caption);
}

/// Smaller loops seldom fill the caches, and would feel the time that it takes to find out.
template <int Rank, std::size_t... I>
FERRY_DETAIL_OUTLINE void runWithOutputs(LaunchWith<Rank, I...> const& launch, backend::Target const& target,
                                         typename OutputProof<Rank, I...>::Prove prove) {
    if (launch.size < Index{1} << 18 || !launch.plan.second) {
        return launch.run(target);
    }
    cpu::runLarge(launch, target, Outputs(launch.range), OutputProof<Rank, I...>{launch}.find(prove));
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::cpu
FERRY_DETAIL_END_BOOKKEEPING
