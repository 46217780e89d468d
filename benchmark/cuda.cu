// Cuda against hand-written CUDA.
#include "captures.hpp"
#include "cuda_baselines.cuh"
#include "hydro/by_cuda.cuh"
#include "particles/rows.hpp"
#include "patterns/accumulate.hpp"
#include "patterns/partial_sums.hpp"
#include "patterns/team_loops.hpp"
#ifdef FERRY_BENCHMARK_CUSPARSE
#include "patterns/partial_sums.cuh"
#endif

namespace bench {
namespace {

using ferry::Cuda;
using OnGpu = Bench<Cuda>;
using Rows = Kernels<Cuda, InCuda>;

struct Scale {
    FERRY_FN void operator()(Vec<2> at, Span<double, 2> out, Span<double const, 2> in) const { out[at] = 3 * in[at]; }
};

struct RowSums {
    using Items = ferry::Shape<8, 32>;

    FERRY_FN void operator()(auto const& block, Span<float> sums, Span<float const, 2> matrix) const {
        auto partial = ferry::perItem<float>(block);
        block.forEachItem([&](Vec<2> item) {
            for (Index column = item[1]; column < matrix.extent(1); column += 32) {
                partial[item] += matrix(block.index() * 8 + item[0], column);
            }
        });
        auto const total = ferry::reduce(ferry::groups<32>(block), partial);
        block.forEachItem([&](Vec<2> item) {
            if (item[1] == 0) {
                sums[block.index() * 8 + item[0]] = total[item];
            }
        });
    }
};

__global__ void rowSumsKernel(int columns, float* __restrict__ sums, float const* __restrict__ matrix) {
    Index const row = blockIdx.x * 8 + threadIdx.y;
    float sum = 0;
    for (int column = threadIdx.x; column < columns; column += 32) {
        sum += matrix[row * columns + column];
    }
    for (int step = 16; step > 0; step /= 2) {
        sum += __shfl_down_sync(~0U, sum, step);
    }
    if (threadIdx.x == 0) {
        sums[row] = sum;
    }
}

struct Nothing {
    FERRY_FN void operator()(Index /*i*/) const {}
};

struct Identity {
    template <class T>
    FERRY_FN T operator()(T value) const {
        return value;
    }
};

template <class T>
void addTransform(char const* name) {
    Rows::row(name, "GB/s", 0.97, [](OnGpu const& on, auto const& contest) {
        constexpr Index bytes = Index{1} << 30;
        auto const in = on.random<T>(bytes / sizeof(T));
        auto const out = on.random<T>(in.size());
        contest(out, 2.0 * bytes, [&] { ferry::transform(on.queue, out, Identity{}, in); },
                {[&] { cudaMemcpyAsync(out.data(), in.data(), bytes, cudaMemcpyDefault, rawStream()); }});
    });
}

void addShapes() {
    for (Vec<2> const thin : {Vec{1 << 24, 3}, Vec{3, 1 << 24}}) {
        add(std::string("cuda shape ") + (thin[0] == 3 ? "{3, 2^24}" : "{2^24, 3}") + ", against a square", "GB/s", 0.8,
            [=](Row& row) {
                OnGpu const on;
                auto const in = on.random<double>(thin.product());
                auto const out = on.random<double>(thin.product());
                auto const over = [&](Vec<2> shape) {
                    return on.timed([&, shape] {
                        ferry::forEach(on.queue, shape, Scale{}, out.reshape(shape), in.reshape(shape));
                    });
                };
                row.measure(on.writing(out, {over(thin), {over({6144, 8192})}, 16.0 * thin.product() * on.batch}));
            });
    }
    Rows::row("warp per row", "GB/s", 0.95, [](OnGpu const& on, auto const& contest) {
        constexpr Index rows = 1 << 19;
        auto const matrix = on.random<float>(rows * 512);
        auto const sums = on.random<float>(rows);
        contest(sums, 4.0 * matrix.size(),
                [&] { ferry::launch(on.queue, rows / 8, RowSums{}, sums, matrix.reshape(Vec{rows, 512})); },
                {[&] { rowSumsKernel<<<rows / 8, dim3(32, 8), 0, rawStream()>>>(512, sums.data(), matrix.data()); }});
    });
    for (Index const length : {27, 500}) {
        teams::addRows<Cuda, InCuda>(
            length, "a warp per row", [](Index rows, Index columns, float* sums, float* matrix) {
                rowSumsKernel<<<rows / 8, dim3(32, 8), 0, rawStream()>>>(columns, sums, matrix);
            });
    }
    teams::addValues<Cuda>();
    addTransform<double>("transform on doubles, against a copy");
    addTransform<float>("transform on floats, against a copy");
    addTransform<unsigned char>("transform on bytes, against a copy");
}

/// `body(on, a, launch, raw)` gets a small kernel with three buffers, through ferry and without.
template <class Body>
void addSmall(char const* name, double target, Body const& body) {
    add(name, "us", target, [=](Row& row) {
        OnGpu const on;
        auto const a = on.random<double>(256);
        auto const b = on.random<double>(256, 2);
        auto const c = on.random<double>(256, 3);
        Run const launch = [&] { ferry::forEach(on.queue, 256, Streaming<Stream::triad, double>{}, a, b, c); };
        Run const raw = [&] { InCuda::stream<Stream::triad>(256, a.data(), b.data(), c.data()); };
        row.measure(on.writing(a, body(on, launch, raw, [&] { on.queue.wait(); })));
    });
}

void addLaunches() {
    addSmall("cuda launch, queued", 1 / 1.1,
             [](OnGpu const& /*on*/, Run const& launch, Run const& raw, Run const& wait) {
                 return Contest{repeated(1000, launch, wait), {repeated(1000, raw, InCuda::wait)}, 1000};
             });
    addSmall("cuda launch with a wait", 1 / 1.1,
             [](OnGpu const& /*on*/, Run const& launch, Run const& raw, Run const& wait) {
                 return Contest{repeated(500, repeated(1, launch, wait), wait),
                                {repeated(500, repeated(1, raw, InCuda::wait), InCuda::wait)},
                                500};
             });
    auto const replays = [](OnGpu const& on, Run const& launch, Run const& wait) {
        return repeated(
            20,
            [on, graph = ferry::capture(on.queue, repeated(100, launch, [] {}))] { ferry::replay(on.queue, graph); },
            wait);
    };
    addSmall("cuda graph of 100 kernels, each", 1 / 1.1,
             [=](OnGpu const& on, Run const& launch, Run const& raw, Run const& wait) {
                 cudaGraph_t graph = nullptr;
                 cudaGraphExec_t executable = nullptr;
                 cudaStreamBeginCapture(rawStream(), cudaStreamCaptureModeRelaxed);
                 repeated(100, raw, [&] { cudaStreamEndCapture(rawStream(), &graph); })();
                 cudaGraphInstantiateWithFlags(&executable, graph, 0);
                 return Contest{replays(on, launch, wait),
                                {repeated(
                                    20, [=] { cudaGraphLaunch(executable, rawStream()); }, InCuda::wait)},
                                2000};
             });
    addSmall("cuda graph of 100 kernels, against launching them", 4,
             [=](OnGpu const& on, Run const& launch, Run const& /*raw*/, Run const& wait) {
                 return Contest{replays(on, launch, wait), {repeated(2000, launch, wait)}, 2000};
             });
    add("cuda graph of 100 empty kernels, against launching them", "us", 4, [](Row& row) {
        OnGpu const on;
        Run const launch = [&] { ferry::forEach(on.queue, 1, Nothing{}); };
        Run const wait = [&] { on.queue.wait(); };
        auto const graph = ferry::capture(on.queue, repeated(100, launch, [] {}));
        row.measure(
            {repeated(20, [&] { ferry::replay(on.queue, graph); }, wait), {repeated(2000, launch, wait)}, 2000});
    });
    add("cuda allocate and free 64 MiB, against a retained pool", "us", 2 / 3.0, [](Row& row) {
        OnGpu const on;
        cudaMemPool_t pool = nullptr;
        std::uint64_t everything = ~std::uint64_t{0};
        cudaDeviceGetDefaultMemPool(&pool, 0);
        cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &everything);
        auto const raw = [] {
            void* memory = nullptr;
            cudaMallocAsync(&memory, 64 << 20, rawStream());
            cudaFreeAsync(memory, rawStream());
        };
        row.measure({repeated(
                         1000, [&] { ferry::allocate<char>(on.queue, 64 << 20); }, [&] { on.queue.wait(); }),
                     {repeated(1000, raw, InCuda::wait)},
                     1000});
    });
}

/// Moves a box of a std::vector of `extent` floats up or down through makeAvailable.
void addTransfer(std::string const& name, double target, Vec<2> extent, Index columns, bool up, bool againstPinned) {
    bool const small = extent[0] * columns <= 1 << 22;
    add("cuda " + std::string(up ? "upload " : "download ") + name, small ? "us" : "GB/s", target, [=](Row& row) {
        OnGpu const on;
        std::vector<float> values(static_cast<std::size_t>(extent.product()), 1);
        auto const pinned =
            ferry::allocate<float, ferry::PinnedMemory<Cuda>>(on.queue.device(), againstPinned ? values.size() : 0);
        std::fill(pinned.begin(), pinned.end(), 1.0F);
        auto const onHost = ferry::view(values.data(), extent).subView({}, {extent[0], columns});
        auto const flat = on.random<float>(onHost.size());
        auto const onDevice = flat.reshape(onHost.extent());
        float* const raw = againstPinned ? pinned.data() : values.data();
        auto const own = [&] {
            up ? ferry::makeAvailable(on.queue, onDevice, onHost) : ferry::makeAvailable(on.queue, onHost, onDevice);
            on.queue.wait();
        };
        auto const native = [&] {
            float* const sides[] = {raw, flat.data()};
            std::size_t const pitches[] = {4 * static_cast<std::size_t>(extent[1]),
                                           4 * static_cast<std::size_t>(columns)};
            extent[0] == 1 ? cudaMemcpyAsync(sides[up], sides[!up], pitches[1], cudaMemcpyDefault, rawStream())
                           : cudaMemcpy2DAsync(sides[up], pitches[up], sides[!up], pitches[!up], pitches[1], extent[0],
                                               cudaMemcpyDefault, rawStream());
            InCuda::wait();
        };
        int const count = small && extent[0] == 1 ? 20 : 1;
        Contest contest = on.writing(
            flat, {repeated(count, own, [] {}), {repeated(count, native, [] {})}, small ? count : 4.0 * onHost.size()});
        if (!up) {
            contest.reset = [&] {
                onHost(extent[0] - 1, columns - 1) = raw[(extent[0] - 1) * extent[1] + columns - 1] = 0;
            };
            contest.digest = [&] {
                return onHost(extent[0] - 1, columns - 1) + (againstPinned ? pinned[columns - 1] : 0);
            };
        }
        contest.rounds = 7;
        row.measure(contest);
    });
}

void addTransfers() {
    for (bool const up : {true, false}) {
        addTransfer("1 GiB, against pinned memory", up ? 0.75 : 0.6, {1, 1 << 28}, 1 << 28, up, true);
        addTransfer("1 GiB", up ? 4 : 1 / 1.15, {1, 1 << 28}, 1 << 28, up, false);
        for (int const kibibytes : {4, 256, 1536, 4096, 8192, 16384, 32768}) {
            addTransfer(std::to_string(kibibytes) + " KiB", kibibytes < 4096 ? 1 / 1.15 : 1.4, {1, kibibytes * 256},
                        kibibytes * 256, up, false);
        }
        addTransfer("a pitched box", 1, {4096, 4096}, 3000, up, false);
        addTransfer("a column", 1, {65536, 256}, 1, up, false);
    }
}

template <int Rank>
void addImageCopy(Vec<Rank> const& extent, bool unordered) {
    std::string const name =
        "cuda image copy, rank " + std::to_string(Rank) + ", " + std::to_string(extent.product() / 256) + " KiB";
    add(name + (unordered ? ", against the unordered call" : ""), "us", 1 / 1.1, [=](Row& row) {
        OnGpu const on;
        auto const from = ferry::allocateImage<float>(on.queue.device(), extent);
        auto const to = ferry::allocateImage<float>(on.queue.device(), extent);
        auto const values = on.random<float>(extent.product());
        ferry::memcpy(on.queue, from, values.reshape(extent));
        cudaMemcpy3DParms all{};
        all.srcArray = from.native();
        all.dstArray = to.native();
        all.extent = make_cudaExtent(extent[Rank - 1], Rank > 1 ? extent[(Rank + Rank - 2) % Rank] : 1,
                                     Rank > 2 ? extent[0] : 1);
        all.kind = cudaMemcpyDeviceToDevice;
        auto const native = [&] {
            if (unordered) { // it takes no stream
                cudaMemcpy2DArrayToArray(to.native(), 0, 0, from.native(), 0, 0, 4 * extent[0], 1);
                cudaDeviceSynchronize();
            } else {
                cudaMemcpy3DAsync(&all, rawStream());
                InCuda::wait();
            }
        };
        Contest contest =
            on.writing(values, {repeated(
                                    50, [&] { ferry::memcpy(on.queue, to, from), on.queue.wait(); }, [] {}),
                                {repeated(50, native, [] {})},
                                50});
        contest.reset = [&] { ferry::fill(on.queue, to, 0), on.queue.wait(); };
        contest.digest = [&, digest = contest.digest] {
            return ferry::memcpy(on.queue, values.reshape(extent), to), digest();
        };
        row.measure(contest);
    });
}

} // namespace

void addCuda() {
    if (ferry::devices<Cuda>().empty()) {
        return;
    }
    Rows::addAll();
    addShapes();
    flow::addCudaRows();
    addLaunches();
    addCaptures<Cuda>();
    accumulate::addRows<Cuda>();
    addReduceAlong<Cuda>();
#ifdef FERRY_BENCHMARK_CUSPARSE
    addReduceSegments<Cuda>("cuSPARSE", 0.9, productByCusparse);
#endif
    dynamics::addRows<Cuda, dynamics::WithCuda>();
    addTransfers();
    for (bool const unordered : {false, true}) {
        addImageCopy(Vec{1024}, unordered);
        addImageCopy(Vec{32768}, unordered);
    }
    addImageCopy(Vec{64, 64}, false);
    addImageCopy(Vec{4096, 4096}, false);
    addImageCopy(Vec{16, 16, 16}, false);
    addImageCopy(Vec{256, 256, 256}, false);
}

} // namespace bench
