// The one container of the runtime. It compiles in a fraction of the time of std::vector and std::deque.
//
// There are dozens of Lists in a program, so all that does not need the type is in Ring, and casts stand for std::move.
#pragma once

#include <ferry/core/config.hpp>

#include <cstddef>
#include <cstring>
#include <new>
#include <utility>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The slots of a List.
class Ring {
public:
    FERRY_DETAIL_INLINE std::size_t size() const { return size_; }
    FERRY_DETAIL_INLINE bool empty() const { return size_ == 0; }

protected:
    /// Moves a value to `to`, unless that is null, and destroys it. Null for values that are plain bytes.
    using Vacate = void (*)(void* from, void* to);

    FERRY_DETAIL_SMALL void* slot(std::size_t i, std::size_t bytes) const {
        return slots_ + ((first_ + i) & (capacity_ - 1)) * bytes;
    }

    /// The slot after the last, for the caller to fill and then count.
    FERRY_DETAIL_SMALL void* vacancy(std::size_t bytes, Vacate vacate) {
        if (size_ == capacity_) {
            grow(bytes, vacate);
        }
        return slot(size_, bytes);
    }

    FERRY_DETAIL_OUTLINE void grow(std::size_t bytes, Vacate vacate) {
        std::size_t const capacity = capacity_ == 0 ? 4 : 2 * capacity_;
        auto* const slots = static_cast<char*>(::operator new(capacity * bytes));
        vacateAll(slots, bytes, vacate);
        slots_ = slots;
        capacity_ = capacity;
        first_ = 0;
        owned_ = true;
    }

    /// Moves the values to `to`, unless that is null, and frees their slots.
    FERRY_DETAIL_OUTLINE void vacateAll(char* to, std::size_t bytes, Vacate vacate) noexcept {
        for (std::size_t i = 0; i < size_; ++i) {
            if (vacate != nullptr) {
                vacate(slot(i, bytes), to != nullptr ? to + i * bytes : nullptr);
            } else if (to != nullptr) {
                std::memcpy(to + i * bytes, slot(i, bytes), bytes);
            }
        }
        if (owned_) {
            ::operator delete(slots_);
        }
    }

    /// Takes the values of `other`, and destroys its own.
    FERRY_DETAIL_OUTLINE void takeOver(Ring& other, std::size_t bytes, Vacate vacate) {
        if (!other.owned_ && !other.empty()) { // a Room stays behind
            other.grow(bytes, vacate);
        }
        Ring const taken = other.owned_ ? other : Ring();
        other = Ring();
        Ring old = *this;
        *this = taken;
        old.vacateAll(nullptr, bytes, vacate);
    }

    char* slots_ = nullptr;
    std::size_t capacity_ = 0;
    std::size_t first_ = 0;
    std::size_t size_ = 0;
    bool owned_ = false;
};

/// Slots for the first values of a List, which spare it an allocation.
template <class T, std::size_t Capacity>
struct Room {
    static_assert((Capacity & (Capacity - 1)) == 0 && __is_trivially_copyable(T));
    alignas(T) char slots[Capacity * sizeof(T)];
};

/// A growing ring of values: constant-time access by number, and at both ends.
template <class T>
class List : public Ring {
public:
    FERRY_DETAIL_INLINE List() = default;
    List(List const&) = delete;
    // NOLINTBEGIN(*-noexcept-move-*): leaving a Room allocates
    FERRY_DETAIL_INLINE List(List&& other) : Ring() { takeOver(other, sizeof(T), vacate); }
    FERRY_DETAIL_INLINE List& operator=(List&& other) {
        takeOver(other, sizeof(T), vacate);
        return *this;
    }
    // NOLINTEND(*-noexcept-move-*)
    FERRY_DETAIL_SMALL ~List() {
        if (owned_) {
            vacateAll(nullptr, sizeof(T), vacate);
        }
    }

    /// For a new list, which `room` outlives.
    template <std::size_t Capacity>
    FERRY_DETAIL_INLINE void startIn(Room<T, Capacity>& room) {
        slots_ = room.slots;
        capacity_ = Capacity;
    }

    FERRY_DETAIL_INLINE T& operator[](std::size_t i) const { return *static_cast<T*>(slot(i, sizeof(T))); }
    FERRY_DETAIL_INLINE T& front() const { return (*this)[0]; }
    FERRY_DETAIL_INLINE T& back() const { return (*this)[size_ - 1]; }

    /// A new last value, default-constructed.
    FERRY_DETAIL_INLINE T& add() {
        T* const added = ::new (vacancy(sizeof(T), vacate)) T;
        ++size_;
        return *added;
    }

    void push(T value) {
        ::new (vacancy(sizeof(T), vacate)) T(static_cast<T&&>(value));
        ++size_;
    }

    T popFront() {
        T& first = front();
        T value(static_cast<T&&>(first));
        first.~T();
        ++first_;
        --size_;
        return value;
    }

    /// Removes value `i` by moving the last one into its place.
    T take(std::size_t i) {
        T& gap = (*this)[i];
        T value(static_cast<T&&>(gap));
        gap.~T();
        if (i != --size_) {
            vacateOne(slot(size_, sizeof(T)), slot(i, sizeof(T)));
        }
        return value;
    }

    struct Iterator {
        List const* list;
        std::size_t at;
        FERRY_DETAIL_INLINE T& operator*() const { return (*list)[at]; }
        FERRY_DETAIL_INLINE void operator++() { ++at; }
        FERRY_DETAIL_INLINE bool operator!=(Iterator const& other) const { return at != other.at; }
    };
    FERRY_DETAIL_INLINE Iterator begin() const { return {this, 0}; }
    FERRY_DETAIL_INLINE Iterator end() const { return {this, size_}; }

private:
    static void vacateOne(void* from, void* to) {
        static_assert(alignof(T) <= alignof(std::max_align_t));
        if (to != nullptr) {
            ::new (to) T(static_cast<T&&>(*static_cast<T*>(from)));
        }
        static_cast<T*>(from)->~T();
    }

    static constexpr Vacate vacate = __is_trivially_copyable(T) ? nullptr : &vacateOne;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
