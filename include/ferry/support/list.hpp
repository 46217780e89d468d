// The one container of the runtime. It compiles in a fraction of the time of std::vector and std::deque.
#pragma once

#include <ferry/core/config.hpp>

#include <cstddef>
#include <utility>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

/// A growing ring of default-constructible values: constant-time access by number, and at both ends.
template <class T>
class List {
public:
    List() = default;
    List(List const&) = delete;
    List(List&& other) noexcept { swap(other); }
    List& operator=(List other) noexcept {
        swap(other);
        return *this;
    }
    FERRY_DETAIL_OUTLINE ~List() { delete[] slots_; }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    T& operator[](std::size_t i) const { return slots_[(first_ + i) & (capacity_ - 1)]; }
    T& front() const { return (*this)[0]; }
    T& back() const { return (*this)[size_ - 1]; }

    /// A new last value, default-constructed.
    T& add() {
        if (size_ == capacity_) {
            grow();
        }
        return (*this)[size_++];
    }

    FERRY_DETAIL_OUTLINE void push(T value) { add() = std::move(value); }

    FERRY_DETAIL_OUTLINE T popFront() {
        T value = std::exchange(front(), T{});
        first_ = (first_ + 1) & (capacity_ - 1);
        --size_;
        return value;
    }

    /// Removes value `i` by moving the last one into its place.
    FERRY_DETAIL_OUTLINE T take(std::size_t i) {
        std::swap((*this)[i], back());
        return std::exchange((*this)[--size_], T{});
    }

    struct Iterator {
        List const* list;
        std::size_t at;
        T& operator*() const { return (*list)[at]; }
        void operator++() { ++at; }
        bool operator!=(Iterator const& other) const { return at != other.at; }
    };
    Iterator begin() const { return {this, 0}; }
    Iterator end() const { return {this, size_}; }

private:
    void swap(List& other) noexcept {
        std::swap(slots_, other.slots_);
        std::swap(capacity_, other.capacity_);
        std::swap(first_, other.first_);
        std::swap(size_, other.size_);
    }

    FERRY_DETAIL_OUTLINE void grow() {
        std::size_t const capacity = capacity_ == 0 ? 4 : 2 * capacity_;
        T* const slots = new T[capacity];
        for (std::size_t i = 0; i < size_; ++i) {
            slots[i] = std::move((*this)[i]);
        }
        delete[] std::exchange(slots_, slots);
        capacity_ = capacity;
        first_ = 0;
    }

    T* slots_ = nullptr;
    std::size_t capacity_ = 0;
    std::size_t first_ = 0;
    std::size_t size_ = 0;
};

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
