// The memory of the mock driver. The host faults on device memory and on what has been freed, and no address comes
// twice.
#pragma once

#include <level_zero/ze_api.h>

#include <map>
#include <mutex>
#include <sys/mman.h>

namespace mock {

class Memory {
public:
    static constexpr std::size_t capacity = std::size_t{1} << 30;
    static constexpr std::size_t page = std::size_t{1} << 16;

    struct Block {
        ze_memory_type_t type = ZE_MEMORY_TYPE_UNKNOWN;
        ze_context_handle_t context = nullptr;
        ze_device_handle_t device = nullptr;
        std::size_t bytes = 0;
        char* start = nullptr;
        char* contents = nullptr; // elsewhere, for device memory
    };

    ze_result_t allocate(Block block, std::size_t alignment, void** result) {
        if (block.bytes == 0 || block.bytes > capacity) {
            return ZE_RESULT_ERROR_UNSUPPORTED_SIZE;
        }
        bool const hidden = block.type == ZE_MEMORY_TYPE_DEVICE;
        block.start = map(block.bytes, alignment, hidden ? PROT_NONE : PROT_READ | PROT_WRITE);
        block.contents = hidden ? map(block.bytes, alignment, PROT_READ | PROT_WRITE) : block.start;
        if (block.start == nullptr || block.contents == nullptr) {
            return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
        }
        std::lock_guard const lock(mutex_);
        blocks_[block.start] = block;
        *result = block.start;
        return ZE_RESULT_SUCCESS;
    }

    ze_result_t free(ze_context_handle_t context, void* pointer) {
        std::lock_guard const lock(mutex_);
        ++frees_[pointer];
        auto const found = blocks_.find(static_cast<char*>(pointer));
        if (found == blocks_.end() || found->second.context != context) {
            return ZE_RESULT_ERROR_INVALID_ARGUMENT;
        }
        mprotect(found->second.contents, found->second.bytes, PROT_NONE);
        blocks_.erase(found);
        return ZE_RESULT_SUCCESS;
    }

    /// The calls of `free` for `pointer`, whether or not they were right.
    int frees(void const* pointer) {
        std::lock_guard const lock(mutex_);
        return frees_[pointer];
    }

    /// The block around `pointer`, as far as `context` knows.
    Block find(ze_context_handle_t context, void const* pointer) {
        Block const block = around(pointer);
        return block.context == context ? block : Block{};
    }

    /// Where the driver reaches the bytes at `pointer`.
    char* reach(void const* pointer) {
        Block const block = around(pointer);
        auto* const address = static_cast<char*>(const_cast<void*>(pointer));
        return block.start == nullptr ? address : block.contents + (address - block.start);
    }

private:
    static char* map(std::size_t bytes, std::size_t alignment, int protection) {
        alignment = alignment < page ? page : alignment;
        void* const start = mmap(nullptr, bytes + alignment, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        return start == MAP_FAILED ? nullptr
                                   : static_cast<char*>(start) + -reinterpret_cast<std::uintptr_t>(start) % alignment;
    }

    Block around(void const* pointer) {
        std::lock_guard const lock(mutex_);
        auto const* const address = static_cast<char const*>(pointer);
        auto const found = blocks_.lower_bound(address);
        return found != blocks_.end() && address < found->first + found->second.bytes ? found->second : Block{};
    }

    std::mutex mutex_;
    std::map<char const*, Block, std::greater<>> blocks_;
    std::map<void const*, int> frees_;
};

} // namespace mock
