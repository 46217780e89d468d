// Shared ownership behind every handle. The count is intrusive because a View must find its owner from a plain pointer.
#pragma once

#include <ferry/core/config.hpp>

#include <atomic>
#include <concepts>
#include <utility>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

class Counted {
public:
    Counted() = default;
    Counted(Counted const&) = delete;
    Counted& operator=(Counted const&) = delete;
    virtual ~Counted() = default;

    void retain() const noexcept { references_.fetch_add(1, std::memory_order_relaxed); }

    FERRY_DETAIL_OUTLINE void release() const noexcept {
        if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            delete this;
        }
    }

private:
    mutable std::atomic<long> references_{0};
};

template <class T>
class Ref {
public:
    Ref() = default;
    Ref(T* object) noexcept : object_(object) {
        if (object_ != nullptr) {
            object_->retain();
        }
    }
    Ref(Ref const& other) noexcept : Ref(other.object_) {}
    Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    template <class U>
        requires std::convertible_to<U*, T*>
    Ref(Ref<U> const& other) noexcept : Ref(other.get()) {}

    Ref& operator=(Ref other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }

    ~Ref() {
        if (object_ != nullptr) {
            object_->release();
        }
    }

    T* get() const noexcept { return object_; }
    T* operator->() const noexcept { return object_; }
    T& operator*() const noexcept { return *object_; }
    explicit operator bool() const noexcept { return object_ != nullptr; }

private:
    T* object_ = nullptr;
};

/// Keeps any value alive for as long as it is referred to.
template <class T>
struct Kept final : Counted {
    explicit Kept(T kept) : value(std::move(kept)) {}
    T value;
};

/// Calls `f` when the last reference is gone.
template <class F>
Ref<Counted> atRelease(F f) {
    struct Action final : Counted {
        explicit Action(F&& f) : action(std::move(f)) {}
        ~Action() override { action(); }
        F action;
    };
    return new Action(std::move(f));
}

/// Calls `f` when the result goes out of scope.
template <class F>
auto atEndOfScope(F f) {
    struct Guard {
        ~Guard() { action(); }
        F action;
    };
    return Guard{std::move(f)};
}

/// The process's one `T`. It is never destroyed, so that handles can be dropped after main.
template <class T>
FERRY_DETAIL_SHARED T& immortal() {
    static T* const instance = new T;
    return *instance;
}

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
