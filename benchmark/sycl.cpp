// Sycl against hand-written SYCL. Where there are several ways to write a kernel, the fastest counts.
#include "kernels.hpp"

namespace bench {
namespace {

struct InSycl {
    static sycl::queue& queue() {
        static sycl::queue own(sycl::property::queue::in_order{});
        return own;
    }

    static void wait() { queue().wait_and_throw(); }

    static std::size_t size(Index n) { return static_cast<std::size_t>(n); }

    template <Stream Kind, class T>
    static void stream(Index length, T* a, T const* b, T const* c) {
        queue().parallel_for(size(length),
                             [=](sycl::id<1> i) { a[i] = streamed<Kind>(b, c, static_cast<Index>(i[0])); });
    }

    static void dot(Index length, double const* a, double const* b, double* sum) {
        queue().parallel_for(sycl::range(size(length)),
                             sycl::reduction(sum, sycl::plus<>(), sycl::property::reduction::initialize_to_identity{}),
                             [=](sycl::id<1> i, auto& total) { total += a[i] * b[i]; });
    }

    /// `at(id)` for the inner points of a cube: in groups that the runtime chooses, and in rows of 256.
    template <int Rank, class F>
    static std::vector<Run> overInside(std::size_t side, F const& at) {
        sycl::range<Rank> inner;
        sycl::range<Rank> group;
        for (int d = 0; d < Rank; ++d) {
            inner[d] = side - 2;
            group[d] = d == Rank - 1 ? 256 : 1;
        }
        sycl::range<Rank> padded = inner;
        padded[Rank - 1] = side;
        return {[=] { queue().parallel_for(inner, [=](sycl::id<Rank> id) { at(id + 1); }); },
                [=] {
                    queue().parallel_for(sycl::nd_range(padded, group), [=](sycl::nd_item<Rank> item) {
                        if (item.get_global_id(Rank - 1) < side - 2) {
                            at(item.get_global_id() + 1);
                        }
                    });
                }};
    }

    static std::vector<Run> fivePoints(Index side, double* out, double const* in) {
        std::size_t const n = size(side);
        return overInside<2>(n, [=](sycl::id<2> id) {
            std::size_t const i = id[0] * n + id[1];
            out[i] = 0.2 * (in[i] + in[i - n] + in[i + n] + in[i - 1] + in[i + 1]);
        });
    }

    static std::vector<Run> sevenPoints(Index side, double* out, double const* in) {
        std::size_t const n = size(side);
        return overInside<3>(n, [=](sycl::id<3> id) {
            std::size_t const i = (id[0] * n + id[1]) * n + id[2];
            out[i] = 0.125 * (in[i] + in[i - n * n] + in[i + n * n] + in[i - n] + in[i + n] + in[i - 1] + in[i + 1]);
        });
    }

    static void transpose(Index side, float* out, float const* in) {
        std::size_t const n = size(side);
        queue().submit([&](sycl::handler& handler) {
            sycl::local_accessor<float, 2> const tile({32, 33}, handler);
            handler.parallel_for(sycl::nd_range<2>({n / 4, n}, {8, 32}), [=](sycl::nd_item<2> item) {
                std::size_t const row = item.get_group(0) * 32;
                std::size_t const column = item.get_group(1) * 32;
                std::size_t const y = item.get_local_id(0);
                std::size_t const x = item.get_local_id(1);
                for (std::size_t step = 0; step < 32; step += 8) {
                    tile[y + step][x] = in[(row + y + step) * n + column + x];
                }
                sycl::group_barrier(item.get_group());
                for (std::size_t step = 0; step < 32; step += 8) {
                    out[(column + y + step) * n + row + x] = tile[x][y + step];
                }
            });
        });
    }
};

} // namespace

void addSycl() {
    if (!ferry::devices<ferry::Sycl>().empty()) {
        Kernels<ferry::Sycl, InSycl>::addStreams();
        Kernels<ferry::Sycl, InSycl>::addGrids();
    }
}

} // namespace bench
