// How a check that fails on a GPU tells the host. It needs no back end, as Span needs none.
//
// Each of ferry's kernels has a LaunchNote as its first parameter. On AMD any function can find that. On NVIDIA the
// kernel copies it and its position to named registers, which ptxas drops unless a check reads them. In a function
// that is not inlined into such a kernel, the same names are symbols of shared memory, whose addresses are too small
// to be taken for a note.
#pragma once

#include <ferry/core/vec.hpp>

#if FERRY_DETAIL_GPU
#define FERRY_DETAIL_EACH_INDEX(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7)
#define FERRY_DETAIL_EACH_NOTE(F) F(Record) F(Site) F(Rank) FERRY_DETAIL_EACH_INDEX(F)

#if FERRY_DETAIL_NOTES_IN_REGISTERS
#define FERRY_DETAIL_DECLARE(d) extern __shared__ char ferryNote##d[];
FERRY_DETAIL_EACH_NOTE(FERRY_DETAIL_DECLARE)
#undef FERRY_DETAIL_DECLARE
#endif

namespace ferry::inline FERRY_DETAIL_ABI::detail {

struct LaunchNote {
    static constexpr std::uint64_t ours = 0xC81F'52D7'9B3A'E604; // no other kernel's parameters start so by chance

    std::uint64_t mark = ours;
    std::uint64_t record = 0; // the address of the FaultRecord, or 0
    std::uint64_t site = 0;   // only the host can read it
};

struct Whereabouts {
    LaunchNote launch;
    Index rank = 0; // negative for a block, and 0 where the indices are not known
    Index indices[maxRank]{};
};

/// In memory of the host, which outlasts the GPU's context.
struct FaultRecord {
    Whereabouts where;
    Index block[3];
    Index thread[3];
    int line; // of an assertion
    int rank; // of an index
    Index index[maxRank];
    Index extent[maxRank];
    char condition[512];
    char file[512];
    unsigned complete;
};

/// Index `D` of a position. After the only one of rank 1 comes the number of further positions that the call stands
/// for.
template <int D, int Rank>
FERRY_DETAIL_INLINE FERRY_FN inline Index notedIndex(Vec<Rank> const& position, Index further) {
    if constexpr (D < Rank) {
        return position[D];
    } else {
        return further;
    }
}

// These two stand in the body of a kernel itself. A function may not be inlined, and would then not have the registers.
#if FERRY_DETAIL_NOTES_IN_REGISTERS
#define FERRY_DETAIL_NOTE_LAUNCH(note)                                                                                 \
    asm volatile(".reg .b64 ferryNoteRecord, ferryNoteSite, ferryNoteRank, ferryNote0, ferryNote1, ferryNote2, "       \
                 "ferryNote3, ferryNote4, ferryNote5, ferryNote6, ferryNote7; mov.b64 ferryNoteRecord, %0; "           \
                 "mov.b64 ferryNoteSite, %1;"                                                                          \
                 :                                                                                                     \
                 : "l"((note).record), "l"((note).site));                                                              \
    FERRY_DETAIL_NOTE_POSITION(0, ::ferry::Vec<1>{}, 0)
#define FERRY_DETAIL_NOTE_INDEX(d, position, further)                                                                  \
    asm volatile("mov.b64 ferryNote" #d ", %0;" : : "l"(::ferry::detail::notedIndex<d>(position, further)))
#define FERRY_DETAIL_NOTE_POSITION(rank, position, further)                                                            \
    FERRY_DETAIL_NOTE_INDEX(0, position, further);                                                                     \
    FERRY_DETAIL_NOTE_INDEX(1, position, further);                                                                     \
    FERRY_DETAIL_NOTE_INDEX(2, position, further);                                                                     \
    FERRY_DETAIL_NOTE_INDEX(3, position, further);                                                                     \
    FERRY_DETAIL_NOTE_INDEX(4, position, further);                                                                     \
    FERRY_DETAIL_NOTE_INDEX(5, position, further);                                                                     \
    FERRY_DETAIL_NOTE_INDEX(6, position, further);                                                                     \
    FERRY_DETAIL_NOTE_INDEX(7, position, further);                                                                     \
    asm volatile("mov.b64 ferryNoteRank, %0;" : : "n"(rank))
#else
#define FERRY_DETAIL_NOTE_LAUNCH(note) (void)(note)
#define FERRY_DETAIL_NOTE_POSITION(rank, position, further) (void)(position)
#endif

#if FERRY_DETAIL_DEVICE_PASS
FERRY_FN __forceinline__ Whereabouts whereabouts() {
    Whereabouts where;
#if FERRY_DETAIL_NOTES_IN_REGISTERS
#define FERRY_DETAIL_GET(name, to) asm volatile("mov.u64 %0, ferryNote" #name ";" : "=l"(to));
#define FERRY_DETAIL_GET_INDEX(d) FERRY_DETAIL_GET(d, where.indices[d])
    FERRY_DETAIL_GET(Record, where.launch.record)
    FERRY_DETAIL_GET(Site, where.launch.site)
    FERRY_DETAIL_GET(Rank, where.rank)
    FERRY_DETAIL_EACH_INDEX(FERRY_DETAIL_GET_INDEX)
#undef FERRY_DETAIL_GET_INDEX
#undef FERRY_DETAIL_GET
#elif FERRY_DETAIL_AMDGCN
    // Word 5 of hsa_kernel_dispatch_packet_t is kernarg_address.
    auto const* const packet = (LaunchNote const* const*)__builtin_amdgcn_dispatch_ptr();
    if (packet[5] != nullptr && packet[5]->mark == LaunchNote::ours) {
        where.launch = *packet[5];
    }
#endif
    return where;
}

/// 1 while a thread fills the record, and then 2.
__device__ inline unsigned* faultStage() {
    static unsigned stage = 0;
    return &stage;
}

/// The first thread that fails has `fill` complete the record. The others wait, as their trap would cut that short.
template <class Fill>
__device__ void recordFault(Whereabouts const& where, Fill const& fill) {
#if FERRY_DETAIL_NOTES_IN_REGISTERS // a symbol is declared only where something uses it, and that is never a kernel
#define FERRY_DETAIL_USE(name) asm volatile("" : : "l"(ferryNote##name));
    FERRY_DETAIL_EACH_NOTE(FERRY_DETAIL_USE)
#undef FERRY_DETAIL_USE
#endif
    if (where.launch.record >> 28U == 0) {
        return;
    }
    auto* const record = reinterpret_cast<FaultRecord volatile*>(where.launch.record);
    if (::atomicExch(faultStage(), 1U) == 0) {
        auto& open = *const_cast<FaultRecord*>(record);
        open.where.launch.site = where.launch.site;
        open.where.rank = where.rank;
        FERRY_DETAIL_ROLLED // the kernel is given as many registers as this needs
            for (int d = 0; d < maxRank; ++d) {
            open.where.indices[d] = where.indices[d];
        }
        open.block[0] = blockIdx.x;
        open.block[1] = blockIdx.y;
        open.block[2] = blockIdx.z;
        open.thread[0] = threadIdx.x;
        open.thread[1] = threadIdx.y;
        open.thread[2] = threadIdx.z;
        fill(open);
        __threadfence_system();
        record->complete = 1;
        __threadfence_system();
        ::atomicExch(faultStage(), 2U);
    }
    // With a limit, since the threads of one wave may take turns.
    FERRY_DETAIL_ROLLED
    for (int tries = 0; tries < 100'000 && *static_cast<unsigned volatile*>(faultStage()) != 2; ++tries) {
    }
}

template <std::size_t N>
__device__ void copyText(char (&to)[N], char const* from) {
    FERRY_DETAIL_ROLLED
    for (std::size_t i = 0; i + 1 < N && from[i] != 0; ++i) {
        to[i] = from[i];
    }
}
#endif

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
#undef FERRY_DETAIL_EACH_NOTE
#undef FERRY_DETAIL_EACH_INDEX
#endif

// The last parameter of a function that fails. It is filled in where the call stands.
#if FERRY_DETAIL_GPU_PASS
#define FERRY_DETAIL_WHEREABOUTS , ::ferry::detail::Whereabouts const& where = ::ferry::detail::whereabouts()
#define FERRY_DETAIL_RECORD_FAULT(...) ::ferry::detail::recordFault(where, __VA_ARGS__)
#else
#define FERRY_DETAIL_RECORD_FAULT(...)
#define FERRY_DETAIL_WHEREABOUTS
#endif
