// The host's side of a check that fails on a GPU: the note that each launch is given, and the text of the record.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU
#include <ferry/contract/work.hpp>
#include <ferry/core/device_fault.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu {

/// The places that kernels are launched from. They last as long as the process, since a graph of the application may.
class Sites {
public:
    struct Site {
        Caption caption; // only to be compared: a library that is unloaded takes its texts with it
        std::string text;
        Site const* next;
    };

    FERRY_DETAIL_OUTLINE Site const* find(Caption const& caption) {
        bool const named = !caption.name.empty();
        auto hash =
            reinterpret_cast<std::uintptr_t>(caption.where.file) + static_cast<std::uintptr_t>(caption.where.line);
        for (char const* letter = caption.name.text(); *letter != 0; ++letter) {
            hash = hash * 31 + static_cast<unsigned char>(*letter);
        }
        std::atomic<Site const*>& list = lists_[hash % lists];
        for (Site const* site = list.load(std::memory_order_acquire); site != nullptr; site = site->next) {
            Caption const& known = site->caption;
            if (known.where.line == caption.where.line && known.where.file == caption.where.file &&
                known.signature == caption.signature && known.verb == caption.verb &&
                std::strcmp(known.name.text(), caption.name.text()) == 0) {
                return site;
            }
        }
        Caption kept{caption.verb, caption.where, caption.subject, caption.signature};
        if (named && names_++ >= 4 * lists) { // names that are made up for each launch must not fill the memory
            return find(kept);
        }
        kept.name = caption.name;
        auto* const site = new Site{kept, caption.text(), list.load()};
        while (!list.compare_exchange_weak(site->next, site)) {
        }
        return site;
    }

private:
    static constexpr std::size_t lists = 1021;
    std::atomic<Site const*> lists_[lists]{};
    std::atomic<std::size_t> names_{0};
};

FERRY_DETAIL_STATE inline constinit Sites sites;

/// One for each device that has a queue, in pinned memory that is never freed.
class FaultRecords {
public:
    void set(int device, FaultRecord* record) {
        if (device < devices) {
            records_[device] = record;
        }
    }

    FERRY_DETAIL_OUTLINE LaunchNote noteFor(backend::Target const& target) const {
        return {LaunchNote::ours, reinterpret_cast<std::uintptr_t>(of(target.driver.index())),
                reinterpret_cast<std::uintptr_t>(target.caption != nullptr ? sites.find(*target.caption) : nullptr)};
    }

    /// What ends the message of a failed call: nothing, unless a check has failed on `device`.
    FERRY_DETAIL_OUTLINE std::string explanation(int device) const {
        FaultRecord const* const record = of(device);
        if (record == nullptr || __atomic_load_n(&record->complete, __ATOMIC_ACQUIRE) == 0) {
            return {};
        }
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        auto const* const site = reinterpret_cast<Sites::Site const*>(record->where.launch.site);
        return format(": %s, in %s, at %s", cause(*record).c_str(), site != nullptr ? site->text.c_str() : "a kernel",
                      place(*record).c_str());
    }

private:
    static constexpr int devices = 64;

    FaultRecord const* of(int device) const { return device < devices ? records_[device].load() : nullptr; }

    static std::string cause(FaultRecord const& record) {
        if (record.rank != 0) {
            return format("the index %s is outside the extent %s", AnyVec(record.index, record.rank).text(),
                          AnyVec(record.extent, record.rank).text());
        }
        return record.line == 0
                   ? format("%s", record.condition)
                   : format("the assertion '%s' at %s:%d failed", record.condition, record.file, record.line);
    }

    static std::string place(FaultRecord const& record) {
        auto const rank = static_cast<int>(record.where.rank);
        if (rank == 0) {
            return format("thread %s of the hardware's block %s", AnyVec(record.thread, 3).text(),
                          AnyVec(record.block, 3).text());
        }
        if (rank == 1 && record.where.indices[1] != 0) {
            return format("position %s or one of the next %lld", AnyVec(record.where.indices, 1).text(),
                          static_cast<long long>(record.where.indices[1]));
        }
        return rank > 0 ? format("position %s", AnyVec(record.where.indices, rank).text())
                        : format("block %s, item %lld", AnyVec(record.where.indices, -rank).text(),
                                 static_cast<long long>(record.thread[0]));
    }

    std::atomic<FaultRecord const*> records_[devices]{};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::gpu
FERRY_DETAIL_END_BOOKKEEPING
#endif
