// Shared ownership behind every handle. The count is intrusive because a View must find its owner from a plain pointer.
#pragma once

#include <ferry/support/atomic.hpp>

#include <concepts>
#include <utility>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

class Counted {
public:
    FERRY_DETAIL_INLINE Counted() = default;
    Counted(Counted const&) = delete;
    Counted& operator=(Counted const&) = delete;
    FERRY_DETAIL_INLINE virtual ~Counted() = default;

    FERRY_DETAIL_INLINE void retain() const noexcept { references_.fetchAdd(1, std::memory_order_relaxed); }

    FERRY_DETAIL_OUTLINE void release() const noexcept {
        // The only reference cannot be copied while it is being dropped, so it needs no locked instruction.
        if (references_.load(std::memory_order_acquire) == 1 ||
            references_.fetchAdd(-1, std::memory_order_acq_rel) == 1) {
            delete this;
        }
    }

private:
    template <class>
    friend class Ref;

    mutable Atomic<long> references_{0};
};

template <class T>
class Ref {
public:
    FERRY_DETAIL_INLINE Ref() = default;
    FERRY_DETAIL_SMALL Ref(T* object) noexcept : object_(object) {
        if (object_ != nullptr) {
            object_->retain();
        }
    }
    FERRY_DETAIL_INLINE Ref(Ref const& other) noexcept : Ref(other.object_) {}
    FERRY_DETAIL_INLINE Ref(Ref&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
    template <class U>
        requires requires(U* from, T* to) { to = from; }
    FERRY_DETAIL_INLINE Ref(Ref<U> const& other) noexcept : Ref(other.get()) {}

    /// The first reference to `object`, which no other thread knows of yet.
    FERRY_DETAIL_SMALL static Ref first(T* object) noexcept {
        object->references_.store(1, std::memory_order_relaxed);
        Ref made;
        made.object_ = object;
        return made;
    }

    FERRY_DETAIL_SMALL Ref& operator=(Ref other) noexcept {
        T* const old = object_;
        object_ = other.object_;
        other.object_ = old;
        return *this;
    }

    FERRY_DETAIL_SMALL ~Ref() {
        if (object_ != nullptr) {
            object_->release();
        }
    }

    FERRY_DETAIL_INLINE T* get() const noexcept { return object_; }
    FERRY_DETAIL_INLINE T* operator->() const noexcept { return object_; }
    FERRY_DETAIL_INLINE T& operator*() const noexcept { return *object_; }
    FERRY_DETAIL_INLINE explicit operator bool() const noexcept { return object_ != nullptr; }

private:
    T* object_ = nullptr;
};

/// Keeps any value alive for as long as it is referred to.
template <class T>
struct Kept final : Counted {
    explicit Kept(T const& kept) : value(kept) {}
    explicit Kept(T&& kept) : value(std::move(kept)) {}
    ~Kept() override = default;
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
FERRY_DETAIL_STATE FERRY_DETAIL_OUTLINE T& immortal() {
    static T* const instance = new T;
    return *instance;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING
