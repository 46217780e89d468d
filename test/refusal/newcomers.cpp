// Mistakes of newcomers. The comment of each gives words of its first error, and after a | words of the whole output.
#ifdef WITHOUT_HEADER
#include <ferry/ferry.hpp>
#else
#include <ferry/algorithm.hpp>
#endif

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

using ferry::Index;
using ferry::Span;
#ifdef __CUDACC__
using Acc = ferry::Cuda;
#else
using Acc = ferry::Checked;
#endif

template <class T>
struct Takes {
    FERRY_FN float operator()(Index /*i*/, float /*factor*/, T /*values*/) const { return 0; }
};

template <class T>
struct BlockTakes {
    using Items = ferry::Shape<4>;
    struct Shared {
        float sum;
    };
    FERRY_FN void operator()(auto const& /*block*/, Shared& /*shared*/, T /*values*/) const {}
};

struct NotConst {
    using Items = ferry::Shape<4>;
    FERRY_FN void operator()(auto const& /*position*/) {}
};

struct Generic {
    template <class T>
    FERRY_FN void operator()(Index /*i*/, Span<T>& /*values*/) const {}
};

void mistakes(ferry::Queue<Acc> const& queue, ferry::DeviceBuffer<float, 1, Acc> x,
              ferry::DeviceBuffer<float, 2, Acc> grid, ferry::Array<float, 2, Acc> array,
              ferry::HostView<float, 2> onHost, std::vector<float> vector, std::vector<bool> bits, std::string text,
              float* pointer) {
#if defined(CONST_ELEMENTS) // lacks the const | Span<const float,Span<float
    ferry::forEach(queue, 4, Takes<Span<float>>{}, 2.0F, ferry::readOnly(x));
#elif defined(SPAN_BY_REFERENCE)       // non-const reference
    ferry::forEach(queue, 4, [] FERRY_FN(Index, Span<float>&) {}, x);
#elif defined(GENERIC_BY_REFERENCE)    // non-const reference
    ferry::forEach(queue, 4, Generic{}, x);
#elif defined(POINTER_PARAMETER)       // takes a pointer
    ferry::forEach(queue, 4, Takes<float*>{}, 2.0F, x);
#elif defined(POINTER_ARGUMENT)        // wrap a pointer
    ferry::forEach(queue, 4, Takes<Span<float>>{}, 2.0F, pointer);
#elif defined(ELEMENT_TYPE)            // another element type | Argument=2,Span<double,Span<float
    ferry::forEach(queue, 4, Takes<Span<double>>{}, 2.0F, x);
#elif defined(SPAN_RANK)               // another rank
    ferry::forEach(queue, 4, Takes<Span<float>>{}, 2.0F, grid);
#elif defined(ARRAY_PARAMETER)         // take ferry::Span
    ferry::forEach(queue, 4, Takes<ferry::Array<float, 2, Acc>>{}, 2.0F, array);
#elif defined(TOO_FEW_ARGUMENTS)       // number of arguments
    ferry::forEach(queue, 4, Takes<Span<float>>{}, x);
#elif defined(TOO_FEW_INDICES)         // number of indices
    ferry::forEach(queue, {4, 4}, Takes<Span<float>>{}, 2.0F, x);
#elif defined(POSITION_RANK)           // match the rank
    ferry::forEach(queue, {4, 4}, [] FERRY_FN(ferry::Vec<3>) {});
#elif defined(MUTABLE_LAMBDA)          // must be const
    ferry::forEach(queue, 4, [=] FERRY_FN(Index) mutable { ++pointer; });
#elif defined(BLOCK_NOT_CONST)         // must be const
    ferry::launch(queue, 4, NotConst{});
#elif defined(BLOCK_POINTER)           // takes a pointer | Argument=1
    ferry::launch(queue, 4, BlockTakes<float*>{}, x);
#elif defined(TERM_TYPE)               // another element type | Argument=2
    ferry::transformReduce(queue, 4, 0.0, ferry::Plus{}, Takes<Span<int>>{}, 2.0F, x);
#elif defined(TERM_WITHOUT_INIT)       // needs an init
    ferry::transformReduce(queue, 4, ferry::Plus{}, Takes<Span<float>>{}, 2.0F, x);
#elif defined(FOR_EACH_WITHOUT_QUEUE)  // forEach(queue
    ferry::forEach({4, 4}, Takes<Span<float>>{}, 2.0F, x);
#elif defined(LAUNCH_WITHOUT_QUEUE)    // launch(queue
    ferry::launch(4, BlockTakes<Span<float>>{}, x);
#elif defined(ALLOCATE_WITHOUT_QUEUE)  // allocate<T>(queue
    auto const made = ferry::allocate<float>(4);
    ferry::fill(queue, made, 0);
#elif defined(MEMCPY_WITHOUT_QUEUE)    // memcpy(queue
    ferry::memcpy(x, vector);
#elif defined(FILL_WITHOUT_QUEUE)      // fill(queue
    ferry::fill(x, 1);
#elif defined(AVAILABLE_WITHOUT_QUEUE) // makeAvailable(queue
    ferry::makeAvailable(vector, ferry::readOnly);
#elif defined(REDUCE_WITHOUT_QUEUE)    // reduce(queue
    *pointer = ferry::reduce(x, 0.0F);
#elif defined(WITHOUT_HEADER)          // <ferry/algorithm.hpp>
    *pointer = ferry::reduce(queue, x, 0.0F);
#elif defined(REDUCE_WITHOUT_INIT)     // an init
    *pointer = ferry::reduce(queue, x);
#elif defined(REDUCE_WITH_ONLY_OP)     // an init
    ferry::reduce(queue, x, ferry::Plus{});
#elif defined(ATOMIC_ADDRESS)          // drop the &
    ferry::forEach(queue, 4, [] FERRY_FN(Index i, Span<float> s) { ferry::atomicAdd(&s[i], 1.0F); }, x);
#elif defined(SPAN_SUBSCRIPTS)         // x(i, j)
    ferry::forEach(queue, 4, [] FERRY_FN(Index i, Span<float, 2> s) { s[i][i] = 0; }, grid);
#elif defined(ARRAY_SUBSCRIPTS)        // x(i, j)
    ferry::forEach(queue, 4, [=] FERRY_FN(Index i) { array[i][i] = 0; });
#elif defined(COUNTED_POINTER)         // takes a pointer
    ferry::forEach(queue, ferry::upTo(ferry::allocate<int>(queue, 1), 4), Takes<float*>{}, 2.0F, x);
#elif defined(STRIDED_SUBSCRIPTS)      // x(i, j)
    *pointer = ferry::permuted(onHost, {1, 0})[0][1];
#elif defined(VIEW_SUBSCRIPT)          // x(i, j)
    *pointer = onHost[1];
#elif defined(MEMCPY_POINTERS)         // view(pointer, extent)
    ferry::memcpy(queue, x.data(), pointer, 16);
#elif defined(ALLOCATE_TWO_EXTENTS)    // {n, m}
    grid = ferry::allocate<float>(queue, 4, 4);
#elif defined(BITS_COPIED)             // vector<bool>
    ferry::memcpy(queue, x, bits);
#elif defined(BITS_AVAILABLE)          // vector<bool>
    ferry::makeAvailable(queue, bits);
#elif defined(BITS_ARGUMENT)           // vector<bool>
    ferry::forEach(queue, 4, Takes<Span<bool>>{}, 2.0F, bits);
#elif defined(CAPTURED_BUFFER)         // ferry::Array
    ferry::forEach(queue, 4, [=] FERRY_FN(Index i) { x[i] = 0; });
#elif defined(CAPTURED_VIEW)           // ferry::Array
    ferry::forEach(queue, 4, [=] FERRY_FN(Index i) { onHost(i, i) = 0; });
#elif defined(CAPTURED_VECTOR)         // ferry::Array
    ferry::forEach(queue, 4, [=] FERRY_FN(Index i, Span<float> s) { s[i] = vector[i]; }, x);
#elif defined(CAPTURED_STRING)         // ferry::Array
    ferry::forEach(queue, 4, [=] FERRY_FN(Index) { (void)text; });
#else
    using namespace ferry;
    using std::fill;
    memcpy(pointer, vector.data(), 4);
    fill(vector.begin(), vector.end(), 0.0F);
    forEach(queue, 4, Takes<Span<float>>{}, 2.0F, x);
    forEach(queue, upTo(allocate<int>(queue, 1), 4), Takes<Span<float>>{}, 2.0F, x);
    launch(queue, 4, BlockTakes<Span<float>>{}, x);
    *pointer = onHost[{0, 0}] + array[{1, 1}];
#endif
}

template <class S>
concept TakesOneIndex = requires(S span) { span[0]; };
static_assert(TakesOneIndex<Span<int>> && !TakesOneIndex<Span<int, 2>>);

#if defined(__CUDACC__) || defined(__HIP__)
__global__ void vendorsOwn(int* counter) {
    using namespace ferry;
    atomicAdd(counter, 1);
    atomicAdd(*counter, 1);
}
#else
template <class T>
concept Adds = requires(T place) { ferry::atomicAdd(place, 1); };
static_assert(Adds<int> && !Adds<int*>);
#endif
