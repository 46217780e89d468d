// A stack that a thread can leave and come back to.
#pragma once

#include <ferry/contract/work.hpp>

#include <sys/mman.h>
#include <ucontext.h>

// Sanitizers have to be told of a change of stack. These are null unless one is linked.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, readability-redundant-declaration)
extern "C" {
__attribute__((weak)) void __sanitizer_start_switch_fiber(void** fakeStack, void const* bottom, std::size_t size);
__attribute__((weak)) void __sanitizer_finish_switch_fiber(void* fakeStack, void const** bottom, std::size_t* size);
__attribute__((weak)) void* __tsan_get_current_fiber();
__attribute__((weak)) void* __tsan_create_fiber(unsigned flags);
__attribute__((weak)) void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, readability-redundant-declaration)

namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

/// It lasts as long as the process.
template <class Deferred = Ticket>
class Fiber {
public:
    /// Stands for the caller, until that has been resumed.
    void adoptCaller() { tsan_ = __tsan_get_current_fiber != nullptr ? __tsan_get_current_fiber() : nullptr; }

    /// Gives it a stack of its own. `entry` calls `arrive` first, and never returns. Fibers that take turns get
    /// different `number`s, which keep the tops of their stacks in different sets of the cache.
    __attribute__((noinline)) void prepare(void (*entry)(), std::size_t number) {
        constexpr std::size_t bytes = std::size_t{8} << 20U;
        constexpr std::size_t fence = 65536;
        void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
        if (memory == MAP_FAILED) {
            fail(ErrorCode::outOfMemory, "launch: no memory for the stacks of a block's lanes");
        }
        mprotect(memory, fence, PROT_NONE);
        std::byte* const stack = static_cast<std::byte*>(memory) + fence;
        stack_ = stack;
        stackBytes_ = bytes - fence - number * 576;
        if (jump_ != nullptr) { // six registers, where to go on, and a return address of zero that ends a backtrace
            top_ = stack + stackBytes_ - 8 * sizeof entry;
            std::memcpy(static_cast<std::byte*>(top_) + 6 * sizeof entry, &entry, sizeof entry);
            return;
        }
        getcontext(&context_);
        context_.uc_stack.ss_sp = const_cast<void*>(stack_);
        context_.uc_stack.ss_size = stackBytes_;
        makecontext(&context_, entry, 0);
        context_.uc_stack = {}; // or AddressSanitizer wipes its map of the whole stack at every change
        tsan_ = __tsan_create_fiber != nullptr ? __tsan_create_fiber(0) : nullptr;
    }

    /// On this fiber: runs `next`, and returns when another has passed to this one.
    FERRY_DETAIL_INLINE void passTo(Fiber& next) {
        if (__builtin_expect(jump_ != nullptr, 1)) {
            jump_(&top_, next.top_);
        } else {
            swapContexts(next);
        }
    }

    void arrive(void* fakeStack = nullptr) {
        if (__sanitizer_finish_switch_fiber != nullptr) {
            __sanitizer_finish_switch_fiber(fakeStack, &previous_->stack_, &previous_->stackBytes_);
        }
    }

private:
    /// Stores the top of the running stack in `from`, and goes on with the stack `to`.
    using Jump = void (*)(void** from, void* to);

    /// `swapcontext` makes a system call, which takes fifty times as long as this. Null on other processors, under a
    /// sanitizer, and with a shadow stack, which only the C library can change.
    __attribute__((noinline)) static Jump quickJump() {
        Jump jump = nullptr;
#if defined(__x86_64__) && defined(__LP64__) && !FERRY_DETAIL_DEVICE_PASS
        // A function, so that its callers save what the ABI has them save. It ends in a jump, since the processor would
        // predict a return to the stack that it has left. The bytes are rdsspq %rcx, which does nothing without a
        // shadow stack; endbr64; and the prefix notrack.
        std::uintptr_t shadowStack = 0;
        __asm__ volatile("{|.att_syntax\n}"
                         ".byte 0xF3, 0x48, 0x0F, 0x1E, 0xC9\n"
                         "leaq 8f(%%rip), %%rax\n"
                         "jmp 9f\n"
                         ".p2align 6\n"
                         "8: .byte 0xF3, 0x0F, 0x1E, 0xFA\n"
                         "pushq %%rbp; pushq %%rbx; pushq %%r12; pushq %%r13; pushq %%r14; pushq %%r15\n"
                         "movq %%rsp, (%%rdi)\n"
                         "movq %%rsi, %%rsp\n"
                         "popq %%r15; popq %%r14; popq %%r13; popq %%r12; popq %%rbx; popq %%rbp\n"
                         "popq %%rcx\n"
                         ".byte 0x3E; jmpq *%%rcx\n"
                         "9:\n"
                         "{|.intel_syntax noprefix\n}"
                         : "=a"(jump), "+c"(shadowStack));
        if (shadowStack != 0 || __sanitizer_start_switch_fiber != nullptr || __tsan_switch_to_fiber != nullptr) {
            return nullptr;
        }
#endif
        return jump;
    }

    __attribute__((noinline)) void swapContexts(Fiber& next) {
        void* fakeStack = nullptr;
        next.previous_ = this;
        if (__sanitizer_start_switch_fiber != nullptr) {
            __sanitizer_start_switch_fiber(&fakeStack, next.stack_, next.stackBytes_);
        }
        if (__tsan_switch_to_fiber != nullptr) {
            __tsan_switch_to_fiber(next.tsan_, 0);
        }
        swapcontext(&context_, &next.context_);
        arrive(fakeStack);
    }

    Jump jump_ = quickJump();
    void* top_ = nullptr;
    void const* stack_ = nullptr;
    std::size_t stackBytes_ = 0;
    void* tsan_ = nullptr;
    Fiber* previous_ = nullptr;
    ucontext_t context_{};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
