// Grid kernels that run over their whole arrays and deal with the boundary themselves.
#include "suite.hpp"

#include <algorithm>
#include <cstdint>

namespace apps::edges {

namespace math = ferry::math;

/// A step of shallow water in a flume, with Rusanov fluxes and a reflecting wall at each end.
template <class M>
struct Flume {
    struct State {
        double h, q;
    };

    FERRY_FN static State flux(State l, State r) {
        constexpr double g = 9.81;
        double const ul = l.q / l.h;
        double const ur = r.q / r.h;
        double const speed = math::max(math::abs(ul) + math::sqrt(g * l.h), math::abs(ur) + math::sqrt(g * r.h));
        return {0.5 * (l.q + r.q - speed * (r.h - l.h)),
                0.5 * (l.q * ul + r.q * ur + 0.5 * g * (l.h * l.h + r.h * r.h) - speed * (r.q - l.q))};
    }

    FERRY_FN void operator()(Int<M> i, Out<M, double> hNew, Out<M, double> qNew, In<M, double> h,
                             In<M, double> q) const {
        State const here{h(i), q(i)};
        State const ghost{here.h, -here.q};
        State const in = flux(i > 0 ? State{h(i - 1), q(i - 1)} : ghost, here);
        State const out = flux(here, i < h.extent(0) - 1 ? State{h(i + 1), q(i + 1)} : ghost);
        hNew(i) = here.h - 0.05 * (out.h - in.h);
        qNew(i) = here.q - 0.05 * (out.q - in.q);
    }
};

/// Smooths an electrocardiogram with a nine-point Savitzky-Golay filter, mirroring the record at its ends.
template <class M>
struct SavitzkyGolay {
    Out<M, std::int16_t> smooth;
    In<M, std::int16_t> samples;

    FERRY_FN void operator()(Int<M> n) const {
        constexpr int taps[] = {-21, 14, 39, 54, 59, 54, 39, 14, -21};
        Int<M> const last = samples.extent(0) - 1;
        int sum = 0;
        for (int k = -4; k <= 4; ++k) {
            Int<M> m = math::abs(n + k);
            if (m > last) {
                m = 2 * last - m;
            }
            sum += taps[k + 4] * samples(m);
        }
        smooth(n) = static_cast<std::int16_t>(std::clamp(sum / 231, -32768, 32767));
    }
};

/// A generation of a cyclic automaton on a torus: a cell takes the next of four colours if three neighbours have it.
template <class M>
struct Cyclic {
    FERRY_FN void operator()(Int<M> row, Int<M> col, Out<M, std::uint8_t, 2> next, In<M, std::uint8_t, 2> grid) const {
        auto const height = grid.extent(0);
        auto const width = grid.extent(1);
        int const colour = grid(row, col) & 3;
        int const successor = (colour + 1) & 3;
        int count = 0;
        for (int dr = -1; dr <= 1; ++dr) {
            for (int dc = -1; dc <= 1; ++dc) {
                count += (grid((row + height + dr) % height, (col + width + dc) % width) & 3) == successor;
            }
        }
        next(row, col) = static_cast<std::uint8_t>(count >= 3 ? successor : colour);
    }
};

/// The green plane of an RGGB mosaic, interpolated along edges. A missing neighbour is replaced by the opposite one.
template <class M>
struct Demosaic {
    Out<M, std::uint16_t, 2> green;
    In<M, std::uint16_t, 2> raw;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        if ((x + y) % 2 == 1) {
            green(y, x) = raw(y, x);
            return;
        }
        int const left = raw(y, x > 0 ? x - 1 : x + 1);
        int const right = raw(y, x + 1 < raw.extent(1) ? x + 1 : x - 1);
        int const above = raw(y > 0 ? y - 1 : y + 1, x);
        int const below = raw(y + 1 < raw.extent(0) ? y + 1 : y - 1, x);
        int const across = math::abs(left - right);
        int const down = math::abs(above - below);
        int value = (left + right + above + below + 2) / 4;
        if (across < down) {
            value = (left + right + 1) / 2;
        } else if (down < across) {
            value = (above + below + 1) / 2;
        }
        green(y, x) = static_cast<std::uint16_t>(value);
    }
};

/// A step of acoustic waves in a section of ground, with a free surface on top and three absorbing sides.
template <class M>
struct Acoustic {
    Out<M, float, 2> next;
    In<M, float, 2> now;
    In<M, float, 2> before;
    In<M, float, 2> velocity;

    FERRY_FN void operator()(Int<M> iz, Int<M> ix) const {
        Int<M> const nz = now.extent(0);
        Int<M> const nx = now.extent(1);
        float const courant = 0.3F * velocity(iz, ix);
        float const p = now(iz, ix);
        if (iz == 0) {
            next(iz, ix) = 0;
        } else if (iz == nz - 1) {
            next(iz, ix) = p + courant * (now(iz - 1, ix) - p);
        } else if (ix == 0) {
            next(iz, ix) = p + courant * (now(iz, 1) - p);
        } else if (ix == nx - 1) {
            next(iz, ix) = p + courant * (now(iz, nx - 2) - p);
        } else {
            float const laplacian = now(iz - 1, ix) + now(iz + 1, ix) + now(iz, ix - 1) + now(iz, ix + 1) - 4 * p;
            next(iz, ix) = 2 * p - before(iz, ix) + courant * courant * laplacian;
        }
    }
};

/// The vorticity of a wind field on a latitude-longitude grid: cyclic in longitude, one-sided in the outermost rows.
template <class M>
struct Vorticity {
    FERRY_FN void operator()(Int<M> lat, Int<M> lon, Out<M, double, 2> zeta, In<M, double, 2> u, In<M, double, 2> v,
                             In<M, double> dx) const {
        Int<M> const nlon = u.extent(1);
        Int<M> const east = (lon + 1) % nlon;
        Int<M> const west = (lon == 0 ? nlon : lon) - 1;
        Int<M> const north = math::min<Int<M>>(lat + 1, u.extent(0) - 1);
        Int<M> const south = math::max<Int<M>>(lat - 1, 0);
        double const dvdx = (v(lat, east) - v(lat, west)) / (2 * dx(lat));
        double const dudy = (u(north, lon) * dx(north) - u(south, lon) * dx(south)) /
                            (static_cast<double>(north - south) * 1.5 * dx(lat));
        zeta(lat, lon) = dvdx - dudy;
    }
};

/// The next level of a Gaussian pyramid: a binomial filter at every other pixel, with the border repeated.
template <class M>
struct Pyramid : MixedShapes {
    FERRY_FN static float fetch(In<M, float, 2> const& image, Int<M> y, Int<M> x) {
        return image(math::min(math::max<Int<M>>(y, 0), image.extent(0) - 1),
                     math::min(math::max<Int<M>>(x, 0), image.extent(1) - 1));
    }

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 2> coarse, In<M, float, 2> fine) const {
        constexpr float binomial[] = {1, 4, 6, 4, 1};
        float sum = 0;
        for (int a = 0; a < 5; ++a) {
            for (int b = 0; b < 5; ++b) {
                sum += binomial[a] * binomial[b] * fetch(fine, 2 * y + a - 2, 2 * x + b - 2);
            }
        }
        coarse(y, x) = sum / 256;
    }
};

/// The census transform for stereo matching: a bit for each darker pixel of a 5 by 5 window that is in the image.
template <class M>
struct Census {
    Out<M, std::uint32_t, 2> signature;
    In<M, std::uint8_t, 2> image;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        std::uint32_t bits = 0;
        for (Int<M> v = y - 2; v <= y + 2; ++v) {
            for (Int<M> u = x - 2; u <= x + 2; ++u) {
                bits <<= 1U;
                if (v < 0 || u < 0 || v >= image.extent(0) || u >= image.extent(1)) {
                    continue;
                }
                bits |= image(v, u) < image(y, x) ? 1U : 0U;
            }
        }
        signature(y, x) = bits;
    }
};

/// Updates the electric field of a Yee grid in place. Tangential components on the conducting walls are left alone.
template <class M>
struct Yee {
    Out<M, float, 3> ex;
    Out<M, float, 3> ey;
    Out<M, float, 3> ez;
    In<M, float, 3> hx;
    In<M, float, 3> hy;
    In<M, float, 3> hz;

    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k) const {
        constexpr float ca = 0.98F;
        constexpr float cb = 0.5F;
        Int<M> const ie = ex.extent(0) - 1;
        Int<M> const je = ex.extent(1) - 1;
        Int<M> const ke = ex.extent(2) - 1;
        if (i < ie && j > 0 && j < je && k > 0 && k < ke) {
            ex(i, j, k) = ca * ex(i, j, k) + cb * (hz(i, j, k) - hz(i, j - 1, k) - hy(i, j, k) + hy(i, j, k - 1));
        }
        if (i > 0 && i < ie && j < je && k > 0 && k < ke) {
            ey(i, j, k) = ca * ey(i, j, k) + cb * (hx(i, j, k) - hx(i, j, k - 1) - hz(i, j, k) + hz(i - 1, j, k));
        }
        if (i > 0 && i < ie && j > 0 && j < je && k < ke) {
            ez(i, j, k) = ca * ez(i, j, k) + cb * (hy(i, j, k) - hy(i - 1, j, k) - hx(i, j, k) + hx(i, j - 1, k));
        }
    }
};

/// A Jacobi sweep for the head in an aquifer, with a given head at the two ends along x and no flow elsewhere.
template <class M>
struct Aquifer {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> next, In<M, double, 3> head,
                             In<M, double, 3> conductivity) const {
        double const own = conductivity(z, y, x);
        double diagonal = 0;
        double inflow = 0;
        auto const connect = [&](double conductance, double level) {
            diagonal += conductance;
            inflow += conductance * level;
        };
        auto const neighbour = [&](Int<M> k, Int<M> j, Int<M> i) {
            double const other = conductivity(k, j, i);
            connect(2 * own * other / (own + other), head(k, j, i));
        };
        if (x == 0) {
            connect(2 * own, 2.0);
        } else {
            neighbour(z, y, x - 1);
        }
        if (x == head.extent(2) - 1) {
            connect(2 * own, 1.0);
        } else {
            neighbour(z, y, x + 1);
        }
        if (y != 0) {
            neighbour(z, y - 1, x);
        }
        if (y != head.extent(1) - 1) {
            neighbour(z, y + 1, x);
        }
        if (z != 0) {
            neighbour(z - 1, y, x);
        }
        if (z != head.extent(0) - 1) {
            neighbour(z + 1, y, x);
        }
        next(z, y, x) = inflow / diagonal;
    }
};

/// Applies a Kohn-Sham Hamiltonian to an orbital in a periodic cell, with a Laplacian of fourth order.
template <class M>
struct Hamiltonian {
    Out<M, double, 3> result;
    In<M, double, 3> psi;
    In<M, double, 3> potential;

    FERRY_FN static Int<M> wrap(Int<M> i, Int<M> n) { return i < 0 ? i + n : (i >= n ? i - n : i); }

    FERRY_FN void operator()(Int<M> a, Int<M> b, Int<M> c) const {
        constexpr double weight[] = {-5.0 / 2, 4.0 / 3, -1.0 / 12};
        auto const na = psi.extent(0);
        auto const nb = psi.extent(1);
        auto const nc = psi.extent(2);
        double laplacian = 3 * weight[0] * psi(a, b, c);
        for (int d = 1; d <= 2; ++d) {
            laplacian +=
                weight[d] * (psi(wrap(a - d, na), b, c) + psi(wrap(a + d, na), b, c) + psi(a, wrap(b - d, nb), c) +
                             psi(a, wrap(b + d, nb), c) + psi(a, b, wrap(c - d, nc)) + psi(a, b, wrap(c + d, nc)));
        }
        result(a, b, c) = potential(a, b, c) * psi(a, b, c) - 0.5 * laplacian;
    }
};

/// Moves a level set along its normal by Godunov's upwind scheme, with no slope across the faces of the box.
template <class M>
struct LevelSet {
    FERRY_FN static float upwind(float backward, float forward) {
        float const slope = math::max(math::max(backward, -forward), 0.0F);
        return slope * slope;
    }

    FERRY_FN void operator()(Int<M> i, Int<M> j, Int<M> k, Out<M, float, 3> next, In<M, float, 3> phi,
                             In<M, float, 3> speed) const {
        float const here = phi(i, j, k);
        float const dxm = i >= 1 ? here - phi(i - 1, j, k) : 0.0F;
        float const dym = j >= 1 ? here - phi(i, j - 1, k) : 0.0F;
        float const dzm = k >= 1 ? here - phi(i, j, k - 1) : 0.0F;
        float const dxp = i <= phi.extent(0) - 2 ? phi(i + 1, j, k) - here : 0.0F;
        float const dyp = j <= phi.extent(1) - 2 ? phi(i, j + 1, k) - here : 0.0F;
        float const dzp = k <= phi.extent(2) - 2 ? phi(i, j, k + 1) - here : 0.0F;
        float const gradient = math::sqrt(upwind(dxm, dxp) + upwind(dym, dyp) + upwind(dzm, dzp));
        next(i, j, k) = here - 0.2F * speed(i, j, k) * gradient;
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("shallow water, reflecting ends")) {
        auto const hNew = s.template output<double>(Vec{s.cells() / 2});
        auto const qNew = s.template output<double>(hNew.extent());
        auto const h = s.template input<double>(hNew.extent());
        auto const q = s.template input<double>(hNew.extent());
        s.measure([&](auto const& on) { each<Flume>(on, inside(h.extent()), hNew, qNew, h, q); });
    }
    if (s.row("shorts: ECG filter, mirrored, captured")) {
        auto const smooth = s.template output<std::int16_t>(Vec{s.work() / 4});
        auto const samples = s.template input<std::int16_t>(smooth.extent());
        s.measure([&](auto const& on) { each<SavitzkyGolay>(on, inside(smooth.extent()), smooth, samples); });
    }
    if (s.row("bytes: cyclic automaton on a torus")) {
        auto const box = Vec<2>::all(s.side(s.work() / 6, 2));
        auto const next = s.template output<std::uint8_t>(box);
        auto const grid = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { each<Cyclic>(on, inside(box), next, grid); });
    }
    if (s.row("shorts: demosaic, captured")) {
        Index const n = s.side(s.cells() / 12, 2);
        auto const green = s.template output<std::uint16_t>(Vec{2 * n, 3 * n});
        auto const raw = s.template input<std::uint16_t>(green.extent());
        s.measure([&](auto const& on) { each<Demosaic>(on, inside(raw.extent()), green, raw); });
    }
    if (s.row("acoustics, absorbing sides, captured")) {
        Index const n = s.side(s.cells() / 3, 2);
        auto const next = s.template output<float>(Vec{n, 3 * n});
        auto const now = s.template input<float>(next.extent());
        auto const before = s.template input<float>(next.extent());
        auto const velocity = s.template input<float>(next.extent());
        s.measure([&](auto const& on) { each<Acoustic>(on, inside(next.extent()), next, now, before, velocity); });
    }
    if (s.row("vorticity on the globe")) {
        Index const n = s.side(s.cells() / 3, 2);
        auto const zeta = s.template output<double>(Vec{n + 1, 2 * n});
        auto const u = s.template input<double>(zeta.extent());
        auto const v = s.template input<double>(zeta.extent());
        auto const dx = s.template input<double>(Vec{n + 1});
        s.measure([&](auto const& on) { each<Vorticity>(on, inside(zeta.extent()), zeta, u, v, dx); });
    }
    if (s.row("Gaussian pyramid, clamped")) {
        Index const n = s.side(s.work() / 16, 2);
        auto const coarse = s.template output<float>(Vec{n, n});
        auto const fine = s.template input<float>(Vec{2 * n, 2 * n});
        s.measure([&](auto const& on) { each<Pyramid>(on, inside(coarse.extent()), coarse, fine); });
    }
    if (s.row("bytes: census transform, captured")) {
        Index const n = s.side(s.work() / 12 / 12, 2);
        auto const signature = s.template output<std::uint32_t>(Vec{3 * n, 4 * n});
        auto const image = s.template input<std::uint8_t>(signature.extent());
        s.measure([&](auto const& on) { each<Census>(on, inside(image.extent()), signature, image); });
    }
    if (s.row("Yee grid in a metal box, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 2, 3) + 1);
        auto const ex = s.template output<float>(box);
        auto const ey = s.template output<float>(box);
        auto const ez = s.template output<float>(box);
        auto const hx = s.template input<float>(box);
        auto const hy = s.template input<float>(box);
        auto const hz = s.template input<float>(box);
        s.measure([&](auto const& on) { each<Yee>(on, inside(box), ex, ey, ez, hx, hy, hz); });
    }
    if (s.row("aquifer, mixed boundaries")) {
        Index const n = s.side(s.cells() / 2 / 24, 2);
        auto const next = s.template output<double>(Vec{24, n, n});
        auto const head = s.template input<double>(next.extent());
        auto const conductivity = s.template input<double>(next.extent());
        s.measure([&](auto const& on) { each<Aquifer>(on, inside(head.extent()), next, head, conductivity); });
    }
    if (s.row("periodic Hamiltonian, captured")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 2, 3));
        auto const result = s.template output<double>(box);
        auto const psi = s.template input<double>(box);
        auto const potential = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Hamiltonian>(on, inside(box), result, psi, potential); });
    }
    if (s.row("level set, upwind")) {
        auto const box = Vec<3>::all(s.side(s.cells(), 3));
        auto const next = s.template output<float>(box);
        auto const phi = s.template input<float>(box);
        auto const speed = s.template input<float>(box);
        s.measure([&](auto const& on) { each<LevelSet>(on, inside(box), next, phi, speed); });
    }
}

} // namespace apps::edges

int main(int argc, char** argv) {
    return apps::run("edges", argc, argv, [](auto& suite) { apps::edges::rows(suite); });
}
