// Kernels of transport, tomography, learning and rigid bodies: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <array>

namespace apps::transport {

/// Advects a field along the shift of a spacetime: lopsided fourth-order differences and Kreiss-Oliger dissipation.
template <class M>
struct ShiftAdvection {
    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i, Out<M, double, 3> rate, In<M, double, 3> f,
                             In<M, double, 3> bx, In<M, double, 3> by, In<M, double, 3> bz) const {
        auto const along = [&](double shift, int dk, int dj, int di) {
            auto const at = [&](int n) { return f(k + n * dk, j + n * dj, i + n * di); };
            double const slope = shift > 0 ? -3 * at(-1) - 10 * at(0) + 18 * at(1) - 6 * at(2) + at(3)
                                           : 3 * at(1) + 10 * at(0) - 18 * at(-1) + 6 * at(-2) - at(-3);
            double const sixth = at(-3) + at(3) - 6 * (at(-2) + at(2)) + 15 * (at(-1) + at(1)) - 20 * at(0);
            return shift * slope * (1.0 / 12) + 0.1 / 64 * sixth;
        };
        rate(k, j, i) = along(bx(k, j, i), 0, 0, 1) + along(by(k, j, i), 0, 1, 0) + along(bz(k, j, i), 1, 0, 0);
    }
};

/// The tendency of vorticity on a beta plane, with Arakawa's Jacobian.
template <class M>
struct Arakawa {
    Out<M, double, 2> tendency;
    In<M, double, 2> psi, q;
    In<M, double> beta;

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        double const first = (psi(j, i + 1) - psi(j, i - 1)) * (q(j + 1, i) - q(j - 1, i)) -
                             (psi(j + 1, i) - psi(j - 1, i)) * (q(j, i + 1) - q(j, i - 1));
        double const second =
            psi(j, i + 1) * (q(j + 1, i + 1) - q(j - 1, i + 1)) - psi(j, i - 1) * (q(j + 1, i - 1) - q(j - 1, i - 1)) -
            psi(j + 1, i) * (q(j + 1, i + 1) - q(j + 1, i - 1)) + psi(j - 1, i) * (q(j - 1, i + 1) - q(j - 1, i - 1));
        double const third = q(j + 1, i) * (psi(j + 1, i + 1) - psi(j + 1, i - 1)) -
                             q(j - 1, i) * (psi(j - 1, i + 1) - psi(j - 1, i - 1)) -
                             q(j, i + 1) * (psi(j + 1, i + 1) - psi(j - 1, i + 1)) +
                             q(j, i - 1) * (psi(j + 1, i - 1) - psi(j - 1, i - 1));
        tendency(j, i) = -(first + second + third) / 12 - 0.5 * beta(j) * (psi(j, i + 1) - psi(j, i - 1));
    }
};

/// Carries a solute through a periodic box on a D3Q7 lattice. It decays, and diffuses at a rate of each cell's own.
template <class M>
struct Boltzmann7 {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, float, 4> next, Out<M, float, 3> solute,
                             In<M, float, 4> g, In<M, float, 4> velocity, In<M, float, 3> tau) const {
        auto const before = [&](Int<M> at, int d) { return at == 0 ? solute.extent(d) - 1 : at - 1; };
        auto const after = [&](Int<M> at, int d) { return at + 1 == solute.extent(d) ? 0 : at + 1; };
        float const f[] = {
            g(0, z, y, x),           g(1, z, y, before(x, 2)), g(2, z, y, after(x, 2)), g(3, z, before(y, 1), x),
            g(4, z, after(y, 1), x), g(5, before(z, 0), y, x), g(6, after(z, 0), y, x)};
        float const c = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6];
        float const omega = 1 / tau(z, y, x);
        solute(z, y, x) = c;
        next(0, z, y, x) = f[0] + omega * (0.25F * c - f[0]) - 2.5e-4F * c;
        for (int q = 1; q < 7; ++q) {
            float const cu = (q % 2 == 1 ? 0.05F : -0.05F) * velocity((q - 1) / 2, z, y, x);
            next(q, z, y, x) = f[q] + omega * (0.125F * c * (1 + 4 * cu) - f[q]) - 1.25e-4F * c;
        }
    }
};

/// A depthwise 3 x 3 convolution of padded feature maps, with a bias and a clipped activation.
template <class M>
struct Depthwise : MixedShapes {
    FERRY_FN void operator()(Int<M> n, Int<M> c, Int<M> y, Int<M> x, Out<M, float, 4> out, In<M, float, 4> in,
                             In<M, float, 3> filters, In<M, float> bias) const {
        float sum = bias(c);
        for (int dy = 0; dy < 3; ++dy) {
            for (int dx = 0; dx < 3; ++dx) {
                sum += filters(c, dy, dx) * in(n, c, y + dy, x + dx);
            }
        }
        out(n, c, y, x) = ferry::math::min(ferry::math::max(sum, 0.0F), 24.0F);
    }
};

/// New coupled-cluster amplitudes of each fragment of a molecule, from a symmetrised residual and orbital energies.
template <class M>
struct Amplitudes {
    Out<M, double, 5> t;
    In<M, double, 5> residual;
    In<M, double, 2> energy; // magnitudes, with the occupied orbitals first

    FERRY_FN void operator()(Int<M> f, Int<M> a, Int<M> b, Int<M> i, Int<M> j) const {
        Int<M> const occupied = t.extent(4);
        double const gap = energy(f, occupied + a) + energy(f, occupied + b) + energy(f, i) + energy(f, j);
        t(f, a, b, i, j) -= (residual(f, a, b, i, j) + residual(f, b, a, j, i)) / gap;
    }
};

/// A round of Bellman-Ford over the roads that lead into each junction.
template <class M>
struct ShortestPaths {
    FERRY_FN void operator()(Int<M> node, Out<M, float> next, Out<M, int> previous, In<M, float> distance,
                             In<M, int> starts, In<M, int> origins, In<M, float> lengths) const {
        float best = distance(node);
        for (Int<M> road = starts(node); road < starts(node + 1); ++road) {
            float const candidate = distance(origins(road)) + 0.25F * lengths(road);
            if (candidate < best) {
                best = candidate;
                previous(node) = origins(road);
            }
        }
        next(node) = best;
    }
};

/// From 1 to 9 roads.
struct RoadStarts {
    FERRY_FN int operator()(int node) const { return 5 * node + static_cast<int>(hash(node) % 5); }
};

/// Reconstructs the slices of a tomogram from filtered views, interpolating between the bins of the detector.
template <class M>
struct BackProject : MixedShapes {
    FERRY_FN void operator()(Int<M> slice, Int<M> y, Int<M> x, Out<M, float, 3> volume, In<M, float, 3> sinogram,
                             In<M, float, 2> axes) const {
        Int<M> const views = sinogram.extent(1);
        float sum = 0;
        for (Int<M> view = 0; view < views; ++view) {
            float const place = 0.5F * (axes(view, 0) * static_cast<float>(x) + axes(view, 1) * static_cast<float>(y));
            int const bin = static_cast<int>(place);
            float const share = place - static_cast<float>(bin);
            sum += (1 - share) * sinogram(slice, view, bin) + share * sinogram(slice, view, bin + 1);
        }
        volume(slice, y, x) = sum * ferry::math::pi<float> / static_cast<float>(views);
    }
};

template <class M>
struct Softmax {
    Out<M, float, 2> chances;
    In<M, float, 2> logits;

    FERRY_FN void operator()(Int<M> sample) const {
        Int<M> const classes = logits.extent(1);
        float top = logits(sample, 0);
        for (Int<M> c = 1; c < classes; ++c) {
            top = ferry::math::max(top, logits(sample, c));
        }
        float sum = 0;
        for (Int<M> c = 0; c < classes; ++c) {
            chances(sample, c) = ferry::math::exp(logits(sample, c) - top);
            sum += chances(sample, c);
        }
        for (Int<M> c = 0; c < classes; ++c) {
            chances(sample, c) /= sum;
        }
    }
};

struct Track {
    using Scalar = float;
    float pt, eta, phi;
};

/// The two-point energy correlation of each jet of a collider: a sum over all pairs of its tracks.
template <class M>
struct Correlation {
    FERRY_FN void operator()(Int<M> jet, Out<M, float> correlation, In<M, int> counts, In<M, Track, 2> tracks) const {
        float momentum = 0;
        float sum = 0;
        for (Int<M> a = 0; a < counts(jet); ++a) {
            Track const one = tracks(jet, a);
            momentum += one.pt;
            for (Int<M> b = 0; b < a; ++b) {
                Track const other = tracks(jet, b);
                float const eta = one.eta - other.eta;
                float const phi = one.phi - other.phi;
                sum += one.pt * other.pt * ferry::math::sqrt(eta * eta + phi * phi);
            }
        }
        correlation(jet) = sum / (momentum * momentum);
    }
};

/// From 2 to 32 tracks, mostly few. The largest counts halve as the beams fade through the run.
struct TrackCounts {
    int jets;

    FERRY_FN int operator()(int jet) const {
        int const draw = static_cast<int>(hash(jet) % 64);
        return 2 + draw * draw * (32 - 16 * jet / jets) / 4096;
    }
};

struct RigidBody {
    using Scalar = float;
    float position[3], velocity[3], spin[3];
    float w, x, y, z; // the orientation, as a quaternion
};

template <class M>
struct Tumble {
    Out<M, RigidBody> bodies;

    FERRY_FN void operator()(Int<M> i) const {
        constexpr float dt = 1.0F / 240;
        RigidBody& body = bodies(i);
        body.velocity[2] -= dt * (9.81F + 0.2F * body.velocity[2]);
        float h[3];
        for (int d = 0; d < 3; ++d) {
            body.position[d] += dt * body.velocity[d];
            h[d] = 0.5F * dt * body.spin[d];
        }
        float const w = body.w - h[0] * body.x - h[1] * body.y - h[2] * body.z;
        float const x = body.x + h[0] * body.w + h[1] * body.z - h[2] * body.y;
        float const y = body.y + h[1] * body.w + h[2] * body.x - h[0] * body.z;
        float const z = body.z + h[2] * body.w + h[0] * body.y - h[1] * body.x;
        float const scale = ferry::math::rsqrt(w * w + x * x + y * y + z * z);
        body.w = scale * w;
        body.x = scale * x;
        body.y = scale * y;
        body.z = scale * z;
    }
};

/// The green plane of a Bayer sensor, interpolated along edges rather than across them.
template <class M>
struct Demosaic {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, std::uint16_t, 2> green, In<M, std::uint16_t, 2> raw) const {
        if ((x + y) % 2 == 1) {
            green(y, x) = raw(y, x);
            return;
        }
        int const across = ferry::math::abs(raw(y, x - 1) - raw(y, x + 1));
        int const down = ferry::math::abs(raw(y - 1, x) - raw(y + 1, x));
        int const sum = across < down ? raw(y, x - 1) + raw(y, x + 1) : raw(y - 1, x) + raw(y + 1, x);
        green(y, x) = static_cast<std::uint16_t>((sum + 1) / 2);
    }
};

/// A step of the Adam optimiser, with weight decay.
template <class M>
struct Adam {
    FERRY_FN void operator()(Int<M> i, Out<M, float> weight, Out<M, float> mean, Out<M, float> power,
                             In<M, float> gradient) const {
        mean(i) = 0.9F * mean(i) + 0.1F * gradient(i);
        power(i) = 0.999F * power(i) + 0.001F * gradient(i) * gradient(i);
        weight(i) -= 1e-3F * (mean(i) / (ferry::math::sqrt(power(i)) + 1e-8F) + 0.01F * weight(i));
    }
};

/// A weighted mean, and the weighted sum of squared distances from it.
struct Spread {
    using Scalar = double;
    double weight, mean, squares;
};

struct MergeSpreads {
    FERRY_FN Spread operator()(Spread const& a, Spread const& b) const {
        double const weight = a.weight + b.weight;
        double const share = weight > 0 ? b.weight / weight : 0;
        double const step = b.mean - a.mean;
        return {weight, a.mean + share * step, a.squares + b.squares + a.weight * share * step * step};
    }
};

template <class M>
struct SpreadOf {
    In<M, float> prices, volumes;

    FERRY_FN Spread operator()(Int<M> trade) const { return {volumes(trade), prices(trade), 0}; }
};

/// The faces of a voxel behind which another grain of a metal begins.
template <class M>
struct GrainFaces {
    FERRY_FN int operator()(Int<M> z, Int<M> y, Int<M> x, In<M, int, 3> grain) const {
        int const own = grain(z, y, x);
        return (grain(z + 1, y, x) != own) + (grain(z, y + 1, x) != own) + (grain(z, y, x + 1) != own);
    }
};

/// Slanted grains, about 12 voxels wide.
struct Grains {
    int side;

    FERRY_FN int operator()(int voxel) const {
        int const z = voxel / side / side;
        int const y = voxel / side % side;
        return ((z + y / 3) / 11 * side + (y + voxel % side / 4) / 12) * side + (voxel % side + z / 2) / 13;
    }
};

// The kernels of a step of incompressible flow, by Chorin's projection. The outermost cells hold boundary values.

/// Advects and diffuses `f`, a component of the velocity.
template <class M>
struct Predict {
    FERRY_FN void operator()(Int<M> j, Int<M> i, Out<M, double, 2> guess, In<M, double, 2> f, In<M, double, 2> u,
                             In<M, double, 2> v) const {
        double const advection = u(j, i) * (f(j, i + 1) - f(j, i - 1)) + v(j, i) * (f(j + 1, i) - f(j - 1, i));
        double const diffusion = f(j, i + 1) + f(j, i - 1) + f(j + 1, i) + f(j - 1, i) - 4 * f(j, i);
        guess(j, i) = f(j, i) - 0.02 * advection + 0.15 * diffusion;
    }
};

template <class M>
struct Expansion {
    FERRY_FN void operator()(Int<M> j, Int<M> i, Out<M, double, 2> rhs, In<M, double, 2> u, In<M, double, 2> v) const {
        rhs(j, i) = u(j, i) - u(j, i - 1) + v(j, i) - v(j - 1, i);
    }
};

template <class M>
struct Jacobi {
    FERRY_FN void operator()(Int<M> j, Int<M> i, Out<M, double, 2> to, In<M, double, 2> p, In<M, double, 2> rhs) const {
        to(j, i) = 0.2 * p(j, i) + 0.2 * (p(j, i + 1) + p(j, i - 1) + p(j + 1, i) + p(j - 1, i) - rhs(j, i));
    }
};

template <class M>
struct Project {
    Out<M, double, 2> u, v;
    In<M, double, 2> uGuess, vGuess, p;

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        u(j, i) = uGuess(j, i) - (p(j, i + 1) - p(j, i));
        v(j, i) = vGuess(j, i) - (p(j + 1, i) - p(j, i));
    }
};

template <class M>
struct Enstrophy {
    FERRY_FN double operator()(Int<M> j, Int<M> i, In<M, double, 2> u, In<M, double, 2> v) const {
        double const vorticity = v(j, i + 1) - v(j, i) - u(j + 1, i) + u(j, i);
        return 0.5 * vorticity * vorticity;
    }
};

template <class Acc>
void grids(Suite<Acc>& s) {
    if (s.row("lopsided advection with dissipation")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 3, 3));
        auto const rate = s.template output<double>(box);
        auto const in = [&] { return s.template input<double>(box); };
        std::array const f{in(), in(), in(), in()};
        s.measure([&](auto const& on) { each<ShiftAdvection>(on, inside(box, 3), rate, f[0], f[1], f[2], f[3]); });
    }
    if (s.row("Arakawa Jacobian, captured")) {
        Index const n = s.side(s.cells() / 4, 2);
        auto const tendency = s.template output<double>(Vec{n + 2, 2 * n + 2});
        auto const psi = s.template input<double>(tendency.extent());
        auto const q = s.template input<double>(tendency.extent());
        auto const beta = s.template input<double>(Vec{n + 2});
        s.measure([&](auto const& on) { each<Arakawa>(on, inside(q.extent(), 1), tendency, psi, q, beta); });
    }
    if (s.row("lattice-Boltzmann D3Q7, periodic")) {
        Index const n = s.side(s.cells() / 6, 3);
        auto const next = s.template output<float>(Vec{7, n, n, n});
        auto const solute = s.template output<float>(Vec{n, n, n});
        auto const g = s.template input<float>(next.extent());
        auto const velocity = s.template input<float>(Vec{3, n, n, n});
        auto const tau = s.template input<float>(solute.extent());
        s.measure([&](auto const& on) { each<Boltzmann7>(on, inside(tau.extent()), next, solute, g, velocity, tau); });
    }
    if (s.row("rank 4, rows of 14: depthwise filter")) {
        auto const out = s.template output<float>(Vec{s.cells() / (192 * 14 * 14), 192, 14, 14});
        auto const in = s.template input<float>(Vec{out.extent(0), 192, 16, 16});
        auto const filters = s.template input<float>(Vec{192, 3, 3});
        auto const bias = s.template input<float>(Vec{192});
        s.measure([&](auto const& on) { each<Depthwise>(on, inside(out.extent()), out, in, filters, bias); });
    }
    if (s.row("rank 5, rows of 7, captured")) {
        Index const fragments = s.cells() / 2 / (22 * 22 * 7 * 7);
        auto const t = s.template output<double>(Vec{fragments, 22, 22, 7, 7});
        auto const residual = s.template input<double>(t.extent());
        auto const energy = s.template input<double>(Vec{fragments, 7 + 22});
        s.measure([&](auto const& on) { each<Amplitudes>(on, inside(t.extent()), t, residual, energy); });
    }
}

template <class Acc>
void innerLoops(Suite<Acc>& s) {
    if (s.row("sparse rows of 1 to 9: shortest paths")) {
        auto const n = static_cast<int>(s.cells() / 6);
        auto const next = s.template output<float>(Vec{n});
        auto const previous = s.template output<int>(Vec{n});
        auto const distance = s.template input<float>(Vec{n});
        auto const starts = s.indices(Vec{n + 1}, RoadStarts{});
        auto const origins = s.indices(Vec{5 * (n + 1)}, Nearby{5, 1500, n});
        auto const lengths = s.template input<float>(origins.extent());
        s.measure([&](auto const& on) {
            each<ShortestPaths>(on, inside(Vec{n}), next, previous, distance, starts, origins, lengths);
        });
    }
    if (s.row("back-projection of 60 views")) {
        Index const n = s.side(s.work() / 64, 3);
        auto const volume = s.template output<float>(Vec{n, n, n});
        auto const sinogram = s.template input<float>(Vec{n, 60, 2 * n});
        auto const axes = s.template input<float>(Vec{60, 2});
        s.measure([&](auto const& on) { each<BackProject>(on, inside(volume.extent()), volume, sinogram, axes); });
    }
    if (s.row("softmax of each row of 10, captured")) {
        auto const chances = s.template output<float>(Vec{s.cells() / 20, 10});
        auto const logits = s.template input<float>(chances.extent());
        s.measure([&](auto const& on) { each<Softmax>(on, inside(Vec{logits.extent(0)}), chances, logits); });
    }
    if (s.row("uneven work: pairs of tracks")) {
        auto const n = static_cast<int>(s.cells() / 64);
        auto const correlation = s.template output<float>(Vec{n});
        auto const counts = s.indices(Vec{n}, TrackCounts{n});
        auto const tracks = s.template input<Track>(Vec{n, 32});
        s.measure([&](auto const& on) { each<Correlation>(on, inside(Vec{n}), correlation, counts, tracks); });
    }
}

template <class Acc>
void bulk(Suite<Acc>& s) {
    if (s.row("array of rigid bodies, captured")) {
        auto const bodies = s.template output<RigidBody>(Vec{s.cells() / 8});
        s.measure([&](auto const& on) { each<Tumble>(on, inside(bodies.extent()), bodies); });
    }
    if (s.row("16-bit integers: demosaicing")) {
        auto const green = s.template output<std::uint16_t>(Vec<2>::all(s.side(2 * s.cells(), 2)));
        auto const raw = s.template input<std::uint16_t>(green.extent());
        s.measure([&](auto const& on) { each<Demosaic>(on, inside(raw.extent(), 1), green, raw); });
    }
    if (s.row("streaming: Adam")) {
        auto const weight = s.template output<float>(Vec{s.cells() / 2});
        auto const mean = s.template output<float>(weight.extent());
        auto const power = s.template output<float>(weight.extent());
        auto const gradient = s.template input<float>(weight.extent());
        s.measure([&](auto const& on) { each<Adam>(on, inside(weight.extent()), weight, mean, power, gradient); });
    }
    if (s.row("reduction of structs, captured")) {
        Vec const n{s.cells()};
        auto const prices = s.template input<float>(n);
        auto const volumes = s.template input<float>(n);
        s.measure([&](auto const& on) { total<SpreadOf>(on, inside(n), Spread{}, MergeSpreads{}, prices, volumes); });
    }
    if (s.row("count at rank 3: grain boundaries")) {
        auto const n = static_cast<int>(s.side(2 * s.cells(), 3));
        auto const grain = s.indices(Vec{n, n, n}, Grains{n});
        s.measure([&](auto const& on) { total<GrainFaces>(on, inside(grain.extent() - 1), 0, ferry::Plus{}, grain); });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Index const n : {20, 64, 200, 640}) {
        Vec const box{n + 2, 5 * n / 2 + 2};
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(5 * n / 2) + " cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            std::array const velocity{field(), field()};
            std::array const guess{field(), field()};
            std::array const p{field(), field()};
            auto const rhs = field();
            auto const cells = inside(box, 1);
            s.measure([&](auto const& on) {
                for (int d = 0; d < 2; ++d) {
                    each<Predict>(on, cells, guess[d], velocity[d], velocity[0], velocity[1]);
                }
                each<Expansion>(on, cells, rhs, guess[0], guess[1]);
                for (int sweep = 0; sweep < 6; ++sweep) {
                    each<Jacobi>(on, cells, p[1 - sweep % 2], p[sweep % 2], rhs);
                }
                each<Project>(on, cells, velocity[0], velocity[1], guess[0], guess[1], p[0]);
                total<Enstrophy>(on, cells, 0.0, ferry::Plus{}, velocity[0], velocity[1]);
            });
        }
    }
}

template <class Acc>
void rows(Suite<Acc>& s) {
    grids(s);
    innerLoops(s);
    bulk(s);
    steps(s);
}

} // namespace apps::transport
