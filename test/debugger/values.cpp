// Values for gdb to print. check.sh gives it each `// print` line, and expects the pattern after the arrow.
// clang-format off: each of those stands on one line
#include <ferry/ferry.hpp>

#include <sys/mman.h>

using ferry::Span;
using ferry::Vec;

/// An accelerator that is no CPU, for all that the printers know.
struct Distant : ferry::Checked {};

/// An object whose constructor has not run.
template <class T>
union Garbage {
    explicit Garbage(int byte) { std::memset(static_cast<void*>(this), byte, sizeof *this); }
    Garbage(Garbage const&) = delete;
    Garbage& operator=(Garbage const&) = delete;
    ~Garbage() {} // NOLINT(*-equals-default): destroys no T
    T value;
};

template <class... T>
void stopHere(T const&... /*used*/) {}

int main() { // NOLINT(bugprone-exception-escape)
    Vec const vec{3, -4, 5};
    Vec<3> const& reference = vec;
    ferry::Range const range{{1, 2}, {3, 4}};
    ferry::Half const half = -1.5F;
    ferry::BFloat16 const brain = 384.0F;
    // print vec -> {3, -4, 5}
    // print reference -> *{3, -4, 5}
    // print range -> Range from {1, 2} to {3, 4}
    // print half -> -1.5
    // print brain -> 384

    int cells[] = {0, 1, 2, 3, 4, 5};
    Span<int const> const span(cells, 3);
    Span<ferry::Half const> const halves(&half, 1);
    auto const pitched = ferry::view(cells, {2, 2}, {3, 1});
    ferry::StridedSpan<int, 1> const backwards(cells + 5, 3, -2);
    auto const column = ferry::stridedView(cells + 1, {2}, {3});
    // print span -> Span extent {3} = {0, 1, 2}
    // print halves -> Span extent {1} = {-1.5}
    // print pitched -> View in host memory, extent {2, 2}, strides {3, 1} = {?0, 0? = 0, ?0, 1? = 1, ?1, 0? = 3, ?1, 1? = 4}
    // print backwards -> StridedSpan extent {3}, strides {-2} = {5, 3, 1}
    // print column -> StridedView in host memory, extent {2}, strides {3} = {1, 4}

    ferry::Queue<ferry::Checked> const queue;
    auto first = ferry::allocate<int>(queue, {1, 2}, "a label that is too long for a short string");
    auto const buffer = std::move(first);
    auto const mapped = ferry::allocate<int, ferry::MappedMemory<ferry::Checked>>(queue.device(), 1, "flag");
    mapped[0] = 9;
    ferry::fill(queue, buffer, 7);
    queue.wait();
    ferry::Array<int, 1, ferry::Checked> const array = mapped;
    ferry::Array<int, 2, ferry::Checked> const whole = buffer;
    auto const turnedBuffer = ferry::permuted(buffer, {1, 0});
    auto const turnedArray = ferry::permuted(whole, {1, 0});
    // print buffer -> Buffer 'a label that is too long for a short string' in device memory of Checked, extent {1, 2} = {?0, 0? = 7, ?0, 1? = 7}
    // print first -> Buffer in device memory of Checked, extent {0, 0}, empty
    // print mapped -> Buffer 'flag' in mapped memory of Checked, extent {1} = {9}
    // print array -> Array 'flag' in mapped memory of Checked, extent {1} = {9}
    // print turnedBuffer -> StridedBuffer 'a label*' in device memory of Checked, extent {2, 1}, strides {1, 2} = {?0, 0? = 7, ?1, 0? = 7}
    // print turnedArray -> StridedArray 'a label*' in device memory of Checked, extent {2, 1}, strides {1, 2} = {?0, 0? = 7, ?1, 0? = 7}

    auto const distant = ferry::detail::Internals::make<ferry::DeviceView<int, 1, Distant>>(Span<int>(cells, 3), nullptr);
    Span<int> const reserved(static_cast<int*>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)), 4);
    Span<int> const null(static_cast<int*>(nullptr), 4);
    Span<int> const empty;
    ferry::StridedSpan<int, 1> const huge(cells + 1, ferry::Index{1} << 50, 0);
    Garbage<ferry::HostBuffer<int, 2>> const positive(0x5A);
    Garbage<ferry::Array<int, 1, ferry::Checked>> const negative(0xFF);
    // print distant -> View in device memory of Distant, extent {3}, at 0x*, which the host cannot read
    // print reserved -> Span extent {4}, at 0x*, which the host cannot read
    // print null -> Span extent {4}, at 0x0, which the host cannot read
    // print empty -> Span extent {0}, empty
    // print -elements 3 -- huge -> StridedSpan extent {1125899906842624}, strides {0} = {1, 1, 1...}
    // print -elements unlimited -- huge -> StridedSpan * = {1, 1, *, 1, ...}
    // print positive.value -> Buffer in host memory, extent {6510615555426900570, *, not valid
    // print negative.value -> Array in device memory of Checked, extent {-1}, strides {-1}, not valid
    // print *(&vec + 0x10000000000000) -> *Cannot access memory at address *

    // NOLINTNEXTLINE(bugprone-use-after-move)
    stopHere(reference, range, brain, span, halves, pitched, backwards, column, first, array, turnedBuffer, turnedArray,
             distant, reserved, null, empty, huge, positive, negative);
}
