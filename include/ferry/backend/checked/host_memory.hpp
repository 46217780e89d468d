// Finds host memory among what a kernel is given. A pointer may be carried and never followed, so one inside a
// struct counts only where the struct can have no other purpose.
#pragma once

#include <ferry/backend/checked/memory_map.hpp>
#include <ferry/backend/checked/settings.hpp>
#include <ferry/core/strided_span.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::checked {

template <class T>
constexpr bool isConstant(T const& /*value*/) {
    return true;
}

/// Unlike PointerFree, this sees through closures and private members: no pointer is made from bytes at compile time.
template <class T>
concept OnlyNumbers = alignof(T) < alignof(void*) || (sizeof(T) <= 1024 && std::is_trivially_copyable_v<T> && requires {
                          typename AsTemplateArgument<checked::isConstant(__builtin_bit_cast(T, BytesOfOne<sizeof(T)>{}))>;
                      });

template <class Deferred = Ticket>
class HostMemorySearch {
public:
    HostMemorySearch(Caption const& caption, backend::Driver& device) : caption_(caption), device_(device) {}

    /// Takes the function first, and then each argument.
    template <class T>
    void next(T const& value) {
        search(value);
        ++argument_;
    }

private:
    using Bits = std::uintptr_t;

    /// Which of the addresses in a value are there to be followed, beside those of Spans.
    enum class Followed { none, ifNoNumbers, ifNoNumbersOrOnStack };

    template <class T>
    void search(T const& value) const {
        if constexpr (std::is_pointer_v<T>) {
            using To = std::remove_cv_t<std::remove_pointer_t<T>>;
            if constexpr (!std::is_function_v<To>) {
                require(reinterpret_cast<Bits>(value), "a pointer", !isText<To> && !std::is_void_v<To>);
            }
        } else if constexpr (requires {
                                 requires std::same_as<T, Span<typename T::Element, T::rank>> ||
                                              std::same_as<T, StridedSpan<typename T::Element, T::rank>>;
                             }) {
            require(value.size() != 0 ? reinterpret_cast<Bits>(value.data()) : 0, "a Span",
                    !isText<std::remove_cv_t<typename T::Element>>);
        } else if constexpr (std::is_class_v<T>) {
            if constexpr (!OnlyNumbers<T>) {
                searchInside(value);
            }
        }
    }

    template <class T>
    static constexpr bool isText = std::same_as<T, char> || std::same_as<T, wchar_t> || std::same_as<T, char8_t>;

    template <class T>
    void searchInside(T const& value) const {
        constexpr bool plain = std::is_trivially_copyable_v<T>;
        constexpr bool hasReference = plain && !std::is_standard_layout_v<T> && !std::is_copy_assignable_v<T>;
        bool exact = std::has_unique_object_representations_v<T>; // padding may hold the rest of an old pointer
        alignas(T) Bits words[sizeof(T) / sizeof(Bits)];
        std::memcpy(words, static_cast<void const*>(__builtin_addressof(value)), sizeof words);
#if __has_builtin(__builtin_clear_padding) && !defined(__NVCC__) && !defined(__clang__)
        if constexpr (std::is_copy_constructible_v<T>) {
            T copy(value);
            __builtin_clear_padding(__builtin_addressof(copy));
            std::memcpy(words, static_cast<void const*>(__builtin_addressof(copy)), sizeof words);
            exact = true;
        }
#endif
        bool const counts = exact && (argument_ == 0 || sizeof(T) == sizeof(Bits));
        searchWords(words, sizeof(T) / sizeof(Bits),
                    !counts        ? Followed::none
                    : hasReference ? Followed::ifNoNumbersOrOnStack
                                   : Followed::ifNoNumbers);
    }

    static bool mayBeAddress(Bits word) { return word >> 32U != 0 && word >> 48U == 0; }

    /// How many of `words` have the form of a Span: an address, extents, and falling strides that end with 1.
    static std::size_t spanAt(Bits const* words, std::size_t count) {
        for (std::size_t rank = 1; rank <= maxRank && 2 * rank < count && mayBeAddress(words[0]); ++rank) {
            bool fits = words[2 * rank] == 1;
            for (std::size_t d = 1; d <= rank; ++d) {
                fits = fits && words[d] != 0 && words[d] >> 32U == 0 && words[rank + d] >> 32U == 0 &&
                       (d == 1 || words[rank + d - 1] >= words[d] * words[rank + d]);
            }
            if (fits) {
                return 2 * rank + 1;
            }
        }
        return 0;
    }

    void searchWords(Bits const* words, std::size_t count, Followed followed) const {
        bool numbers = false;
        for (std::size_t i = 0; i < count;) {
            std::size_t const length = spanAt(words + i, count - i);
            if (length != 0) {
                require(words[i], "a Span", false, static_cast<int>(i));
                i += length;
                i += i + 1 < count && words[i] == 0 && words[i + 1] == 0 ? 2 : 0; // the rest of an Array
            } else {
                numbers = !mayBeAddress(words[i++]) || numbers;
            }
        }
        auto const frame = reinterpret_cast<Bits>(__builtin_frame_address(0));
        for (std::size_t i = 0; i < count && followed != Followed::none; ++i) {
            bool const onStack = words[i] - frame < Bits{8} << 20U;
            bool const emptySpan = i + 2 < count && words[i + 1] == 0 && words[i + 2] == 1;
            if (mayBeAddress(words[i]) && !emptySpan &&
                (!numbers || (onStack && followed == Followed::ifNoNumbersOrOnStack))) {
                require(words[i], argument_ == 0 ? "a reference, `this` or a pointer" : "a pointer", false,
                        static_cast<int>(i));
            }
        }
    }

    void require(Bits address, char const* what, bool constants, int word = -1) const {
        if (address == 0 || address + 1 == 0) {
            return;
        }
        auto const* const place = reinterpret_cast<void const*>(address); // NOLINT(*-no-int-to-ptr)
        std::string const owner = immortal<MemoryMap<Deferred>>().outOfReach(device_, place, constants);
        if (owner.empty() || !Configuration::current().hostMemory) {
            return;
        }
        std::string const whole = argument_ == 0 ? format("its captures or members") : format("argument %d", argument_);
        fail(ErrorCode::wrongDevice,
             "%s is given %s, which %s cannot reach: %s, %s %s, leads to %p. %s the memory through makeAvailable, or "
             "allocate it as MappedMemory or ManagedMemory.",
             caption_.text().c_str(), owner.c_str(), device_.title(), what,
             word < 0 ? "as" : format("at byte %zu of", word * sizeof(Bits)).c_str(), whole.c_str(), place,
             argument_ == 0 ? "Capture by value, with [=] or [=, *this]; pass" : "Pass");
    }

    Caption const& caption_;
    backend::Driver& device_;
    int argument_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::checked
FERRY_DETAIL_END_BOOKKEEPING
