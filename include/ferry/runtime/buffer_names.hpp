// What a failed check of bounds calls a buffer. The names are copies, since a buffer may be dropped before its work
// runs.
#pragma once

#include <ferry/runtime/submission.hpp>

#ifdef FERRY_CHECK_BOUNDS
FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class NamesOfAccesses final : public KeptBufferNames {
public:
    explicit NamesOfAccesses(Work const& work) {
        for (Access const& access : work.accesses) {
            entries_.push({access.box.low(), access.box.high(), Resource::describe(access.resource)});
        }
    }

    char const* nameAt(void const* address) const override {
        auto const at = reinterpret_cast<std::uintptr_t>(address);
        for (Entry const& entry : entries_) {
            if (entry.low <= at && at < entry.high) {
                return entry.name.c_str();
            }
        }
        return nullptr;
    }

private:
    struct Entry {
        std::uintptr_t low = 0;
        std::uintptr_t high = 0;
        std::string name;
    };

    List<Entry> entries_;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING

// Once a call has all its arguments.
#define FERRY_DETAIL_NAME_BUFFERS(call) (call).caption.buffers = new ::ferry::detail::NamesOfAccesses((call).work)
#else
#define FERRY_DETAIL_NAME_BUFFERS(call) static_assert(true)
#endif
