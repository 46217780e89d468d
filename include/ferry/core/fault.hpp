// A check that fails in a kernel, and how it learns where on a CPU: from the loops and the queue that it passes.
#pragma once

#include <ferry/core/error.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// The memory that a launch was given.
class BufferNames {
public:
    /// Null where `address` is in none of it.
    virtual char const* nameAt(void const* address) const = 0;

protected:
    ~BufferNames() = default;
};

/// The functions are virtual so that only a program with a check compiles them.
class FERRY_DETAIL_SHARED KernelFault : public Error {
public:
    enum class Part { position, block };

    KernelFault(ErrorCode code, std::string const& message, void const* memory)
        : Error(code, message), memory_(memory) {}

    /// The innermost loop is the first to tell, and the only one that counts.
    virtual void passes(Part part, Index const* indices, int rank) noexcept {
        Where& where = part == Part::block ? block_ : position_;
        for (bool const open = !complete_ && where.rank == 0; open && where.rank < rank; ++where.rank) {
            where.indices[where.rank] = indices[where.rank];
        }
    }

    /// Completes the message, unless it comes from the work of another queue.
    virtual void leaves(char const* operation, BufferNames const* buffers) {
        if (complete_) {
            return;
        }
        complete_ = true;
        char const* const buffer = buffers != nullptr ? buffers->nameAt(memory_) : nullptr;
        std::string const text =
            format("%s%s%s, in %s%s%s", what(), buffer != nullptr ? " of " : "", buffer != nullptr ? buffer : "",
                   operation, block_.text("block").c_str(), position_.text("position").c_str());
        Error::operator=(Error(code(), text));
    }

private:
    struct Where {
        Index indices[maxRank]{};
        int rank = 0;

        std::string text(char const* noun) const {
            return rank == 0 ? std::string() : format(", at %s %s", noun, AnyVec(indices, rank).text());
        }
    };

    void const* memory_;
    Where block_;
    Where position_;
    bool complete_ = false;
};

/// `memory` is the start of the Span at fault, or null.
[[noreturn]] __attribute__((cold, format(printf, 3, 4))) inline void failCheck(ErrorCode code, void const* memory,
                                                                               char const* pattern, ...) {
    std::va_list values;
    va_start(values, pattern);
    std::string const text = formatList(pattern, values);
    va_end(values);
    throw KernelFault(code, format("ferry: %s", text.c_str()), memory);
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
FERRY_DETAIL_END_BOOKKEEPING

namespace ferry::inline FERRY_DETAIL_ABI::detail {

/// By value, so that the loop's own position stays in registers.
template <int Rank>
[[noreturn]] FERRY_DETAIL_OUTLINE void passOn(KernelFault& fault, KernelFault::Part part, Vec<Rank> where) {
    fault.passes(part, &where[0], Rank);
    throw;
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail

// Runs a statement that calls the user's code at `where`. This costs nothing where that cannot throw.
#if FERRY_DETAIL_DEVICE_PASS
#define FERRY_DETAIL_AT(part, where, ...) __VA_ARGS__
#else
#define FERRY_DETAIL_AT(part, where, ...)                                                                              \
    try {                                                                                                              \
        __VA_ARGS__;                                                                                                   \
    } catch (::ferry::detail::KernelFault & fault) {                                                                   \
        ::ferry::detail::passOn(fault, ::ferry::detail::KernelFault::Part::part, where);                               \
    }                                                                                                                  \
    static_assert(true)
#endif
