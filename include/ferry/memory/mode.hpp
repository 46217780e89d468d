// What a use of memory intends.
#pragma once

#include <ferry/memory/strided_array.hpp>

namespace ferry::inline FERRY_DETAIL_ABI {

template <class T, int Rank>
class CoherentBuffer;
template <class T, int Rank>
class CoherentUse;
template <class T, int Rank, Accelerator Acc>
class ImageView;

namespace detail {
/// An argument all of whose buffers are only read. `S` is a reference to a named one.
template <class S>
struct Reading {
    S value;
};

template <class T>
inline constexpr bool isReading = false;
template <class S>
inline constexpr bool isReading<Reading<S>> = true;

struct NameTaken {
    int kernelArgument;
};
template <class T>
struct WithNameTaken : T, NameTaken {};

/// Told without calling it, since only the real conversion would compile there.
template <class T>
concept HasKernelArgument =
    std::is_class_v<T> && !Operand<T&> && (std::is_final_v<T> || !requires { &WithNameTaken<T>::kernelArgument; });
} // namespace detail

/// The type of `readOnly`, `readWrite` and `overwrite`.
template <bool Reads, bool Writes>
struct Mode {
    /// Whether the old contents are needed.
    static constexpr bool reads = Reads;
    /// Whether the contents may change.
    static constexpr bool writes = Writes;
    /// `T` as this mode gives it.
    template <class T>
    using Element = std::conditional_t<Writes, T, T const>;

    /// `view` with the elements of this mode.
    template <class T, int Rank, MemorySpace Space>
    View<Element<T>, Rank, Space> operator()(View<T, Rank, Space> const& view) const {
        static_assert(!Writes || !std::is_const_v<T>, "ferry: const elements cannot be written; use readOnly");
        return view;
    }

    /// `array` with the elements of this mode.
    template <class T, int Rank, Accelerator Acc>
    Array<Element<T>, Rank, Acc> operator()(Array<T, Rank, Acc> const& array) const {
        static_assert(!Writes || !std::is_const_v<T>, "ferry: const elements cannot be written; use readOnly");
        return array;
    }

    /// The same for a strided view.
    template <class T, int Rank, MemorySpace Space>
    StridedView<Element<T>, Rank, Space> operator()(StridedView<T, Rank, Space> const& view) const {
        static_assert(!Writes || !std::is_const_v<T>, "ferry: const elements cannot be written; use readOnly");
        return view;
    }

    /// The same for a strided array.
    template <class T, int Rank, Accelerator Acc>
    StridedArray<Element<T>, Rank, Acc> operator()(StridedArray<T, Rank, Acc> const& array) const {
        static_assert(!Writes || !std::is_const_v<T>, "ferry: const elements cannot be written; use readOnly");
        return array;
    }

    /// A struct that has a `kernelArgument`, as an argument for which `convert` gives only const elements.
    template <class S>
        requires(!Writes && detail::HasKernelArgument<std::remove_cvref_t<S>>)
    detail::Reading<S> operator()(S&& holder) const {
        return {std::forward<S>(holder)};
    }

    /// A named contiguous range as a view with the elements of this mode.
    template <detail::HostRange R>
        requires(!detail::TemporaryRange<R>)
    HostView<Element<detail::ElementOf<R>>> operator()(R&& range) const {
        return (*this)(HostView<detail::ElementOf<R>>(range));
    }

    /// `image` with the texels of this mode.
    template <class T, int Rank, Accelerator Acc>
    ImageView<Element<T>, Rank, Acc> operator()(ImageView<T, Rank, Acc> const& image) const {
        return image;
    }

    /// A coherent buffer as an argument of a launch, copy or fill.
    template <class T, int Rank>
    CoherentUse<Element<T>, Rank> operator()(CoherentBuffer<T, Rank> const& buffer) const {
        return detail::Internals::make<CoherentUse<Element<T>, Rank>>(buffer, Reads);
    }
};

/// Const elements; the source stays as it is.
inline constexpr Mode<true, false> readOnly{};
/// Writable elements; the source is unspecified until they are handed back.
inline constexpr Mode<true, true> readWrite{};
/// The same, but the contents start unspecified and nothing is copied.
inline constexpr Mode<false, true> overwrite{};

} // namespace ferry::inline FERRY_DETAIL_ABI
