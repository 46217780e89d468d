// Kernels that capture Arrays, against the same kernels with arguments.
#pragma once

#include "kernels.hpp"

namespace bench {

template <class Acc>
void stencilByCapture(ferry::Queue<Acc> const& queue, ferry::Array<double, 2, Acc> const& out,
                      ferry::Array<double const, 2, Acc> const& in) {
    ferry::forEach(queue, ferry::Range{{1, 1}, in.extent() - 1}, [=] FERRY_FN(Index i, Index j) {
        out(i, j) = 0.2 * (in(i, j) + in(i - 1, j) + in(i + 1, j) + in(i, j - 1) + in(i, j + 1));
    });
}

struct StencilByArguments {
    FERRY_FN void operator()(Index i, Index j, Span<double, 2> out, Span<double const, 2> in) const {
        out(i, j) = 0.2 * (in(i, j) + in(i - 1, j) + in(i + 1, j) + in(i, j - 1) + in(i, j + 1));
    }
};

template <class Acc>
struct Fields {
    ferry::Array<double, 1, Acc> all[18];
};

template <class Acc>
void sumByCapture(ferry::Queue<Acc> const& queue, Fields<Acc> const& fields) {
    ferry::forEach(queue, 2, [=] FERRY_FN(Index i) {
        double sum = 0;
        for (int k = 1; k < 18; ++k) {
            sum += fields.all[k][i];
        }
        fields.all[0][i] = sum;
    });
}

struct SumByArguments {
    template <class... Others>
    FERRY_FN void operator()(Index i, Span<double> sum, Others... others) const {
        sum[i] = (0.0 + ... + others[i]);
    }
};

template <class Acc>
void addCaptures() {
    add(std::string(Acc::name) + " capturing stencil, against arguments", "GB/s", 0.98, [](Row& row) {
        Bench<Acc> const on;
        Vec const extent{8192, 8192};
        auto const cells = on.template random<double>(extent.product());
        ferry::Array<double, 2, Acc> const out = cells.reshape(extent);
        ferry::Array<double const, 2, Acc> const in = on.template random<double>(extent.product(), 2).reshape(extent);
        Run const withArguments = on.timed(
            [&] { ferry::forEach(on.queue, ferry::Range{{1, 1}, extent - 1}, StencilByArguments{}, out, in); });
        row.measure(on.writing(cells, {on.timed([&] { stencilByCapture(on.queue, out, in); }),
                                       {withArguments},
                                       16.0 * static_cast<double>(extent.product()) * on.batch}));
    });
    add(std::string(Acc::name) + " launch that captures 18 Arrays, against arguments", "us", 1 / 1.2, [](Row& row) {
        Bench<Acc> const on;
        Fields<Acc> fields;
        for (auto& field : fields.all) {
            field = on.template random<double>(2);
        }
        auto const withArguments = [&]<std::size_t... K>(std::index_sequence<K...> /*all*/) {
            ferry::forEach(on.queue, 2, SumByArguments{}, fields.all[K]...);
        };
        auto const wait = [&] { on.queue.wait(); };
        row.measure(on.writing(fields.all[0], {repeated(
                                                   1000, [&] { sumByCapture(on.queue, fields); }, wait),
                                               {repeated(
                                                   1000, [&] { withArguments(std::make_index_sequence<18>{}); }, wait)},
                                               1000}));
    });
}

} // namespace bench
