// A CPU's baselines on memory that they allocate themselves, so that where ferry puts its arrays counts too.
#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <vector>

namespace apps {

/// A copy of each array, aligned to a cache line, and from 4 MiB on huge pages.
class OwnMemory {
public:
    /// The copy of `original`, which the first call makes.
    template <class T>
    T* of(T* original, std::size_t size) {
        for (Copy const& copy : copies_) {
            if (copy.original == original) {
                return static_cast<T*>(copy.own.get());
            }
        }
        return static_cast<T*>(add(original, size * sizeof(T)));
    }

    /// Takes over what the originals hold now, since a kernel's time may depend on its data.
    void refresh() const {
        for (Copy const& copy : copies_) {
            std::memcpy(copy.own.get(), copy.original, copy.bytes);
        }
    }

private:
    struct Copy {
        void const* original;
        std::size_t bytes;
        std::unique_ptr<void, void (*)(void*)> own;
    };

    __attribute__((noinline)) void* add(void const* original, std::size_t bytes) {
        constexpr std::size_t page = 4096;
        std::size_t const pages = (bytes + page - 1) / page;
        bool const huge = pages >= 1024; // to align smaller ones to a page would only put them in the same cache sets
        void* const own =
            huge ? std::aligned_alloc(page, pages * page) : std::aligned_alloc(64, (bytes + 63) / 64 * 64);
        if (own == nullptr) {
            throw std::bad_alloc();
        }
        copies_.push_back({original, bytes, {own, std::free}});
        if (huge) {
            madvise(own, bytes, MADV_HUGEPAGE);
        }
#ifdef _OPENMP
#pragma omp parallel for schedule(static) // the first touch
#endif
        for (std::size_t at = 0; at < bytes; at += page) {
            static_cast<char*>(own)[at] = 0;
        }
        return std::memcpy(own, original, bytes);
    }

    std::vector<Copy> copies_;
};

} // namespace apps
