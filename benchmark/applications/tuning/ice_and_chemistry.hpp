// Kernels of ice, chemistry, particles and pictures: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <array>
#include <cstdint>

namespace apps::ice {

namespace math = ferry::math;

/// The Q-criterion, which is positive inside vortices, from velocity gradients of sixth order.
template <class M>
struct Vortices {
    FERRY_FN void operator()(Int<M> k, Int<M> j, Int<M> i, Out<M, float, 3> q, In<M, float, 3> u, In<M, float, 3> v,
                             In<M, float, 3> w) const {
        constexpr float weights[] = {3.0F / 4, -3.0F / 20, 1.0F / 60};
        struct Slopes {
            float x, y, z;
        };
        auto const gradient = [&](In<M, float, 3> const& f) {
            Slopes g{};
            for (int n = 1; n <= 3; ++n) {
                g.x += weights[n - 1] * (f(k, j, i + n) - f(k, j, i - n));
                g.y += weights[n - 1] * (f(k, j + n, i) - f(k, j - n, i));
                g.z += weights[n - 1] * (f(k + n, j, i) - f(k - n, j, i));
            }
            return g;
        };
        Slopes const du = gradient(u);
        Slopes const dv = gradient(v);
        Slopes const dw = gradient(w);
        q(k, j, i) = -0.5F * (du.x * du.x + dv.y * dv.y + dw.z * dw.z) - du.y * dv.x - du.z * dw.x - dv.z * dw.y;
    }
};

/// The flow of a glacier in the shallow-ice approximation, with Mahaffy's diffusivities at the corners of each cell.
template <class M>
struct Glacier {
    Out<M, double, 2> next;
    In<M, double, 2> ice, bed, snowfall;

    FERRY_FN double surface(Int<M> j, Int<M> i) const { return bed(j, i) + ice(j, i); }

    /// At the corner between (j, i) and (j + 1, i + 1).
    FERRY_FN double diffusivity(Int<M> j, Int<M> i) const {
        double const h = 0.25 * (ice(j, i) + ice(j, i + 1) + ice(j + 1, i) + ice(j + 1, i + 1));
        double const sx = 0.5 * (surface(j, i + 1) - surface(j, i) + surface(j + 1, i + 1) - surface(j + 1, i));
        double const sy = 0.5 * (surface(j + 1, i) - surface(j, i) + surface(j + 1, i + 1) - surface(j, i + 1));
        return 1e-3 * h * h * h * h * h * (sx * sx + sy * sy);
    }

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        double const ne = diffusivity(j, i);
        double const nw = diffusivity(j, i - 1);
        double const se = diffusivity(j - 1, i);
        double const sw = diffusivity(j - 1, i - 1);
        double const here = surface(j, i);
        double const inflow = (ne + se) * (surface(j, i + 1) - here) + (nw + sw) * (surface(j, i - 1) - here) +
                              (ne + nw) * (surface(j + 1, i) - here) + (se + sw) * (surface(j - 1, i) - here);
        next(j, i) = math::max(ice(j, i) + 0.5 * inflow + 0.01 * (snowfall(j, i) - 1.4), 0.0);
    }
};

/// A liquid and its vapour on a D2Q9 lattice: Shan and Chen's attraction, applied by the exact difference method.
template <class M>
struct TwoPhases {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> next, Out<M, double, 2> nextPsi,
                             In<M, double, 3> last, In<M, double, 2> psi) const {
        constexpr int cx[] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
        constexpr int cy[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
        constexpr double w[] = {4.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};
        double f[9];
        double rho = 0;
        double jx = 0;
        double jy = 0;
        double pullX = 0;
        double pullY = 0;
        for (int q = 0; q < 9; ++q) {
            f[q] = last(q, y - cy[q], x - cx[q]);
            rho += f[q];
            jx += cx[q] * f[q];
            jy += cy[q] * f[q];
            double const pull = w[q] * psi(y + cy[q], x + cx[q]);
            pullX += cx[q] * pull;
            pullY += cy[q] * pull;
        }
        auto const equilibrium = [&](int q, double ux, double uy) {
            double const cu = 3 * (cx[q] * ux + cy[q] * uy);
            return w[q] * rho * (1 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
        };
        double const vx = jx / rho;
        double const vy = jy / rho;
        double const attraction = 5 * psi(y, x) / rho;
        for (int q = 0; q < 9; ++q) {
            double const before = equilibrium(q, vx, vy);
            double const after = equilibrium(q, vx + attraction * pullX, vy + attraction * pullY);
            next(q, y, x) = f[q] + 1.1 * (before - f[q]) + after - before;
        }
        nextPsi(y, x) = rho / (1 + rho);
    }
};

/// The chance that each state of five reacting species has next, by the chemical master equation. A gene's RNA makes
/// a protein, which an enzyme binds and turns into a product. Index n stands for n - 1 molecules.
template <class M>
struct MasterEquation {
    Out<M, double, 5> next;
    In<M, double, 5> p;

    FERRY_FN void operator()(Int<M> product, Int<M> protein, Int<M> enzyme, Int<M> bound, Int<M> rna) const {
        constexpr double transcribe = 2, decay = 0.5, translate = 1.5, bind = 0.05, convert = 0.8;
        auto const r = static_cast<double>(rna - 1);
        auto const s = static_cast<double>(protein - 1);
        auto const e = static_cast<double>(enzyme - 1);
        auto const b = static_cast<double>(bound - 1);
        double const gain = transcribe * p(product, protein, enzyme, bound, rna - 1) +
                            decay * (r + 1) * p(product, protein, enzyme, bound, rna + 1) +
                            translate * r * p(product, protein - 1, enzyme, bound, rna) +
                            bind * (s + 1) * (e + 1) * p(product, protein + 1, enzyme + 1, bound - 1, rna) +
                            convert * (b + 1) * p(product - 1, protein, enzyme - 1, bound + 1, rna);
        double const loss = transcribe + (decay + translate) * r + bind * s * e + convert * b;
        next(product, protein, enzyme, bound, rna) =
            (1 - 0.01 * loss) * p(product, protein, enzyme, bound, rna) + 0.01 * gain;
    }
};

/// The optical depth of each layer of air at each quadrature point of each band, from a table over temperature.
template <class M>
struct OpticalDepth : MixedShapes {
    FERRY_FN void operator()(Int<M> column, Int<M> layer, Int<M> band, Int<M> g, Out<M, float, 4> depth,
                             In<M, float, 4> absorption, In<M, float, 2> temperature, In<M, float, 2> mass,
                             In<M, float, 3> cloud) const {
        float const place = (temperature(column, layer) - 1) * static_cast<float>(absorption.extent(1) - 2);
        int const below = static_cast<int>(place);
        float const cold = absorption(layer, below, band, g);
        float const warm = absorption(layer, below + 1, band, g);
        float const gas = cold + (place - static_cast<float>(below)) * (warm - cold);
        depth(column, layer, band, g) = mass(column, layer) * gas + cloud(column, layer, band);
    }
};

inline constexpr int factors = 8;

/// A step of gradient descent on the tastes of each user of a recommender, over the items that the user has rated.
template <class M>
struct FitTastes {
    Out<M, float, 2> tastes;
    In<M, float, 2> traits;
    In<M, int> starts, items;
    In<M, float> ratings;

    FERRY_FN void operator()(Int<M> user) const {
        float step[factors] = {};
        for (Int<M> entry = starts(user); entry < starts(user + 1); ++entry) {
            Int<M> const item = items(entry);
            float error = 2.5F * ratings(entry);
            for (int k = 0; k < factors; ++k) {
                error -= tastes(user, k) * traits(item, k);
            }
            for (int k = 0; k < factors; ++k) {
                step[k] += error * traits(item, k);
            }
        }
        for (int k = 0; k < factors; ++k) {
            tastes(user, k) += 1e-3F * (step[k] - 0.5F * tastes(user, k));
        }
    }
};

/// From 3 to 25 ratings.
struct RatingStarts {
    FERRY_FN int operator()(int user) const { return 14 * user + static_cast<int>(hash(user) % 12); }
};

/// The shift at which a window of 3 x 3 pixels of the left view best matches the right view.
template <class M>
struct Stereo {
    static constexpr int shifts = 16;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, int, 2> disparity, In<M, float, 2> left,
                             In<M, float, 2> right) const {
        float least = 1e30F;
        int best = 0;
        for (int shift = 0; shift < shifts; ++shift) {
            float cost = 0;
            for (int dy = -1; dy <= 1; ++dy) {
                for (int dx = -1; dx <= 1; ++dx) {
                    cost += math::abs(left(y + dy, x + dx) - right(y + dy, x + dx - shift));
                }
            }
            if (cost < least) {
                least = cost;
                best = shift;
            }
        }
        disparity(y, x) = best;
    }
};

/// The place and the velocity of a satellite at each time, from the Chebyshev series of its stretch of an ephemeris.
template <class M>
struct Ephemeris {
    Out<M, double, 2> position, velocity;
    In<M, double, 3> series;
    In<M, int> stretches;
    In<M, double> times;

    FERRY_FN void operator()(Int<M> i) const {
        Int<M> const stretch = stretches(i);
        double const t = 2 * times(i) - 3;
        for (int axis = 0; axis < 3; ++axis) {
            double b1 = 0, b2 = 0, d1 = 0, d2 = 0;
            for (Int<M> n = series.extent(2) - 1; n > 0; --n) {
                double const b = series(stretch, axis, n) + 2 * t * b1 - b2;
                double const d = 2 * b1 + 2 * t * d1 - d2;
                b2 = b1;
                b1 = b;
                d2 = d1;
                d1 = d;
            }
            position(axis, i) = series(stretch, axis, 0) + t * b1 - b2;
            velocity(axis, i) = b1 + t * d1 - d2;
        }
    }
};

/// Follows each neutron from collision to collision until it is absorbed, and notes how deep it got.
template <class M>
struct Neutrons {
    FERRY_FN void operator()(Int<M> i, Out<M, float> depth, Out<M, float> energy, In<M, float> birthEnergy,
                             In<M, int> absorption) const {
        auto state = static_cast<unsigned>(i);
        auto const draw = [&] {
            state = hash(state + 0x9e3779b9U);
            return state >> 16U;
        };
        auto const uniform = [&] { return (static_cast<float>(draw()) + 0.5F) / 65536; };
        float z = 0;
        float cosine = 1;
        float e = birthEnergy(i);
        do {
            z -= cosine * math::log(uniform()) / (2 + 1 / (1 + e));
            cosine = 2 * uniform() - 1;
            e *= 0.858F + 0.142F * cosine;
        } while (static_cast<int>(draw()) >= absorption(i));
        depth(i) = z;
        energy(i) = e;
    }
};

/// The chance in 65536 that a collision absorbs: high in the fuel, and low in the reflector, which is numbered last.
struct Absorption {
    int neutrons;

    FERRY_FN int operator()(int i) const { return i < neutrons / 4 * 3 ? 16384 : 2731; }
};

struct Vertex {
    using Scalar = float;
    float position[3], normal[3], u, v;
};

struct Bone {
    using Scalar = float;
    float matrix[3][4];
};

/// Poses the vertices of a mesh by a blend of the transforms of two bones.
template <class M>
struct Skin {
    FERRY_FN void operator()(Int<M> i, Out<M, Vertex> posed, In<M, Vertex> rest, In<M, Bone> bones,
                             In<M, int, 2> joints, In<M, float, 2> weights) const {
        Vertex const from = rest(i);
        Bone const& first = bones(joints(i, 0));
        Bone const& second = bones(joints(i, 1));
        float const share = weights(i, 1) / (weights(i, 0) + weights(i, 1));
        Vertex to{{}, {}, from.u, from.v};
        float squared = 0;
        for (int r = 0; r < 3; ++r) {
            float row[4];
            for (int c = 0; c < 4; ++c) {
                row[c] = (1 - share) * first.matrix[r][c] + share * second.matrix[r][c];
            }
            to.position[r] = row[0] * from.position[0] + row[1] * from.position[1] + row[2] * from.position[2] + row[3];
            to.normal[r] = row[0] * from.normal[0] + row[1] * from.normal[1] + row[2] * from.normal[2];
            squared += to.normal[r] * to.normal[r];
        }
        float const scale = math::rsqrt(squared);
        for (float& component : to.normal) {
            component *= scale;
        }
        posed(i) = to;
    }
};

/// Splits the rows of an image into two bands by the reversible 5/3 wavelet, with mirrored edges.
template <class M>
struct Wavelet : MixedShapes {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, std::int16_t, 2> low, Out<M, std::int16_t, 2> high,
                             In<M, std::uint8_t, 2> image) const {
        auto const detail = [&](Int<M> at) {
            Int<M> const after = math::min<Int<M>>(2 * at + 2, image.extent(1) - 2);
            return image(y, 2 * at + 1) - ((image(y, 2 * at) + image(y, after)) >> 1);
        };
        int const own = detail(x);
        int const before = x > 0 ? detail(x - 1) : own;
        high(y, x) = static_cast<std::int16_t>(own);
        low(y, x) = static_cast<std::int16_t>(image(y, 2 * x) + ((before + own + 2) >> 2));
    }
};

/// The energy of each hit in a detector, from the pedestal and the gain of its channel.
template <class M>
struct HitEnergies {
    Out<M, float> energy;
    In<M, float> charge;
    In<M, int> channels;
    In<M, float> pedestal, gain;

    FERRY_FN void operator()(Int<M> hit) const {
        Int<M> const channel = channels(hit);
        energy(hit) = gain(channel) * math::max(charge(hit) - 0.7F * pedestal(channel), 0.0F);
    }
};

/// The counts and the errors by which a forecast of rain is scored.
struct Skill {
    using Scalar = double;
    double hits, misses, falseAlarms, error, worst;
};

struct AddSkills {
    FERRY_FN Skill operator()(Skill const& a, Skill const& b) const {
        return {a.hits + b.hits, a.misses + b.misses, a.falseAlarms + b.falseAlarms, a.error + b.error,
                math::max(a.worst, b.worst)};
    }
};

template <class M>
struct SkillOf {
    FERRY_FN Skill operator()(Int<M> i, In<M, float> forecast, In<M, float> observed) const {
        bool const warned = forecast(i) > 1.7F;
        bool const rained = observed(i) > 1.7F;
        double const error = math::abs(forecast(i) - observed(i));
        return {warned && rained ? 1.0 : 0.0, !warned && rained ? 1.0 : 0.0, warned && !rained ? 1.0 : 0.0, error,
                error};
    }
};

/// What the denoising of a scan minimises: its total variation, and its distance from what was measured.
template <class M>
struct DenoisingCost {
    In<M, double, 3> f, measured;

    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const dx = f(z, y, x + 1) - f(z, y, x);
        double const dy = f(z, y + 1, x) - f(z, y, x);
        double const dz = 0.4 * (f(z + 1, y, x) - f(z, y, x));
        double const misfit = f(z, y, x) - measured(z, y, x);
        return math::sqrt(dx * dx + dy * dy + dz * dz) + 4 * misfit * misfit;
    }
};

// The kernels of a step of sea ice, which the wind drives through a channel. The outermost cells hold boundary values.

template <class M>
struct IceStrength {
    FERRY_FN void operator()(Int<M> j, Int<M> i, Out<M, double, 2> strength, In<M, double, 2> thickness,
                             In<M, double, 2> cover) const {
        strength(j, i) = 0.01 * thickness(j, i) * math::exp(-20 * math::max(1 - cover(j, i), 0.0));
    }
};

template <class M>
struct StrainRates {
    Out<M, double, 2> divergence, tension, shear;
    In<M, double, 2> u, v;

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        double const dudx = u(j, i) - u(j, i - 1);
        double const dvdy = v(j, i) - v(j - 1, i);
        divergence(j, i) = dudx + dvdy;
        tension(j, i) = dudx - dvdy;
        shear(j, i) = u(j + 1, i) - u(j, i) + v(j, i + 1) - v(j, i);
    }
};

/// By Hibler's elliptical yield curve.
template <class M>
struct IceViscosity {
    FERRY_FN void operator()(Int<M> j, Int<M> i, Out<M, double, 2> viscosity, In<M, double, 2> strength,
                             In<M, double, 2> divergence, In<M, double, 2> tension, In<M, double, 2> shear) const {
        double const distortion = tension(j, i) * tension(j, i) + shear(j, i) * shear(j, i);
        double const rate = math::sqrt(divergence(j, i) * divergence(j, i) + 0.25 * distortion);
        viscosity(j, i) = 0.5 * strength(j, i) / math::max(rate, 0.1);
    }
};

/// Relaxes the stresses towards those of viscous-plastic flow.
template <class M>
struct IceStresses {
    Out<M, double, 2> xx, yy, xy;
    In<M, double, 2> viscosity, strength, divergence, tension, shear;

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        double const mean = viscosity(j, i) * divergence(j, i) - 0.5 * strength(j, i);
        double const eta = 0.25 * viscosity(j, i);
        xx(j, i) += 0.3 * (mean + eta * tension(j, i) - xx(j, i));
        yy(j, i) += 0.3 * (mean - eta * tension(j, i) - yy(j, i));
        xy(j, i) += 0.3 * (eta * shear(j, i) - xy(j, i));
    }
};

/// The drag of the water is implicit.
template <class M>
struct IceDrift {
    Out<M, double, 2> u, v;
    In<M, double, 2> xx, yy, xy, thickness, windX, windY;

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        double const forceX = xx(j, i + 1) - xx(j, i) + xy(j, i) - xy(j - 1, i) + windX(j, i);
        double const forceY = yy(j + 1, i) - yy(j, i) + xy(j, i) - xy(j, i - 1) + windY(j, i) - 1.5;
        double const mass = 10 * (thickness(j, i) + 0.1);
        double const resistance = mass + 1 + math::sqrt(u(j, i) * u(j, i) + v(j, i) * v(j, i));
        u(j, i) = (mass * u(j, i) + forceX) / resistance;
        v(j, i) = (mass * v(j, i) + forceY) / resistance;
    }
};

/// Ice neither slips along the two coasts nor crosses them.
template <class M>
struct Coasts {
    FERRY_FN void operator()(Int<M> i, Out<M, double, 2> u, Out<M, double, 2> v) const {
        Int<M> const north = u.extent(0) - 1;
        u(0, i) = -u(1, i);
        u(north, i) = -u(north - 1, i);
        v(0, i) = 0;
        v(north - 1, i) = 0;
    }
};

template <class M>
struct CarryIce {
    FERRY_FN void operator()(Int<M> j, Int<M> i, Out<M, double, 2> moved, In<M, double, 2> f, In<M, double, 2> u,
                             In<M, double, 2> v) const {
        auto const flux = [](double speed, double behind, double ahead) {
            return speed * (speed > 0 ? behind : ahead);
        };
        double const alongX = flux(u(j, i), f(j, i), f(j, i + 1)) - flux(u(j, i - 1), f(j, i - 1), f(j, i));
        double const alongY = flux(v(j, i), f(j, i), f(j + 1, i)) - flux(v(j - 1, i), f(j - 1, i), f(j, i));
        moved(j, i) = f(j, i) - 0.05 * (alongX + alongY);
    }
};

/// Ice that converges piles up in ridges, and shear opens leads.
template <class M>
struct Ridge {
    FERRY_FN void operator()(Int<M> j, Int<M> i, Out<M, double, 2> cover, In<M, double, 2> shear) const {
        cover(j, i) = math::min(cover(j, i) * (1 - 0.01 * math::abs(shear(j, i))), 1.0);
    }
};

template <class M>
struct Freeze {
    Out<M, double, 2> thickness, cover;
    In<M, double, 2> movedThickness, movedCover, frost;

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        double const h = movedThickness(j, i);
        double const open = 1 - movedCover(j, i);
        thickness(j, i) = h + 0.05 * (frost(j, i) * (open + 1 / (1 + h)) - 0.4 * h);
        cover(j, i) = movedCover(j, i) + 0.05 * frost(j, i) * open;
    }
};

template <class M>
struct IceExport {
    FERRY_FN double operator()(Int<M> j, Int<M> i, In<M, double, 2> thickness, In<M, double, 2> u) const {
        return thickness(j, i) * 0.5 * (u(j, i - 1) + u(j, i));
    }
};

template <class Acc>
void grids(Suite<Acc>& s) {
    if (s.row("Q-criterion, sixth order")) {
        auto const box = Vec<3>::all(s.side(s.cells() / 2, 3));
        auto const q = s.template output<float>(box);
        auto const in = [&] { return s.template input<float>(box); };
        std::array const u{in(), in(), in()};
        s.measure([&](auto const& on) { each<Vortices>(on, inside(box, 3), q, u[0], u[1], u[2]); });
    }
    if (s.row("shallow ice, captured")) {
        auto const box = Vec<2>::all(s.side(s.cells() / 2, 2) + 2);
        auto const next = s.template output<double>(box);
        auto const ice = s.template input<double>(box);
        auto const bed = s.template input<double>(box);
        auto const snowfall = s.template input<double>(box);
        s.measure([&](auto const& on) { each<Glacier>(on, inside(box, 1), next, ice, bed, snowfall); });
    }
    if (s.row("lattice-Boltzmann D2Q9, two phases")) {
        Index const n = s.side(s.cells() / 10, 2) + 2;
        auto const next = s.template output<double>(Vec{9, n, n});
        auto const nextPsi = s.template output<double>(Vec{n, n});
        auto const last = s.template input<double>(next.extent());
        auto const psi = s.template input<double>(nextPsi.extent());
        s.measure([&](auto const& on) { each<TwoPhases>(on, inside(psi.extent(), 1), next, nextPsi, last, psi); });
    }
    if (s.row("rank 4, rows of 16: optical depths")) {
        Index const columns = s.cells() / (60 * 14 * 16);
        auto const depth = s.template output<float>(Vec{columns, 60, 14, 16});
        auto const absorption = s.template input<float>(Vec{60, 10, 14, 16});
        auto const temperature = s.template input<float>(Vec{columns, 60});
        auto const mass = s.template input<float>(temperature.extent());
        auto const cloud = s.template input<float>(Vec{columns, 60, 14});
        s.measure([&](auto const& on) {
            each<OpticalDepth>(on, inside(depth.extent()), depth, absorption, temperature, mass, cloud);
        });
    }
    if (s.row("rank 5, rows of 10, captured")) {
        Index const products = s.cells() / 2 / (30 * 12 * 12 * 10) + 1;
        auto const next = s.template output<double>(Vec{products, 30, 12, 12, 10} + 2);
        auto const p = s.template input<double>(next.extent());
        s.measure([&](auto const& on) { each<MasterEquation>(on, inside(p.extent(), 1), next, p); });
    }
}

template <class Acc>
void innerLoops(Suite<Acc>& s) {
    if (s.row("sparse rows of 3 to 25, captured")) {
        auto const users = static_cast<int>(s.cells() / 48);
        int const catalogue = users / 8;
        auto const tastes = s.template output<float>(Vec{users, factors});
        auto const traits = s.template input<float>(Vec{catalogue, factors});
        auto const starts = s.indices(Vec{users + 1}, RatingStarts{});
        auto const items = s.indices(Vec{14 * (users + 1)}, Nearby{14, catalogue / 2, catalogue});
        auto const ratings = s.template input<float>(items.extent());
        s.measure(
            [&](auto const& on) { each<FitTastes>(on, inside(Vec{users}), tastes, traits, starts, items, ratings); });
    }
    if (s.row("stereo matching over 16 shifts")) {
        constexpr int shifts = Stereo<ByHand>::shifts;
        Index const n = s.side(s.work() / 24, 2);
        auto const disparity = s.template output<int>(Vec{n, 2 * n});
        auto const left = s.template input<float>(disparity.extent());
        auto const right = s.template input<float>(disparity.extent());
        Range<2> const pixels{Vec{1, shifts}, disparity.extent() - 1};
        s.measure([&](auto const& on) { each<Stereo>(on, pixels, disparity, left, right); });
    }
    if (s.row("Chebyshev series of 13, captured")) {
        auto const n = static_cast<int>(s.cells() / 16);
        int const count = n / 100 + 1;
        auto const position = s.template output<double>(Vec{3, n});
        auto const velocity = s.template output<double>(position.extent());
        auto const series = s.template input<double>(Vec{count, 3, 13});
        auto const stretches = s.indices(Vec{n}, Nearby{100, 0, count});
        auto const times = s.template input<double>(Vec{n});
        s.measure(
            [&](auto const& on) { each<Ephemeris>(on, inside(Vec{n}), position, velocity, series, stretches, times); });
    }
    if (s.row("uneven work: neutron histories")) {
        auto const n = static_cast<int>(s.work() / 48);
        auto const depth = s.template output<float>(Vec{n});
        auto const energy = s.template output<float>(Vec{n});
        auto const birthEnergy = s.template input<float>(Vec{n});
        auto const absorption = s.indices(Vec{n}, Absorption{n});
        s.measure([&](auto const& on) { each<Neutrons>(on, inside(Vec{n}), depth, energy, birthEnergy, absorption); });
    }
}

template <class Acc>
void bulk(Suite<Acc>& s) {
    if (s.row("array of structs: skinning")) {
        auto const n = static_cast<int>(s.cells() / 6);
        int const count = n / 200 + 1;
        auto const posed = s.template output<Vertex>(Vec{n});
        auto const rest = s.template input<Vertex>(Vec{n});
        auto const bones = s.template input<Bone>(Vec{count});
        auto const joints = s.indices(Vec{n, 2}, Nearby{400, 2, count});
        auto const weights = s.template input<float>(joints.extent());
        s.measure([&](auto const& on) { each<Skin>(on, inside(Vec{n}), posed, rest, bones, joints, weights); });
    }
    if (s.row("bytes to 16 bits: a wavelet")) {
        Index const n = s.side(2 * s.cells(), 2);
        auto const low = s.template output<std::int16_t>(Vec{n, n / 2});
        auto const high = s.template output<std::int16_t>(low.extent());
        auto const image = s.template input<std::uint8_t>(Vec{n, n});
        s.measure([&](auto const& on) { each<Wavelet>(on, inside(low.extent()), low, high, image); });
    }
    if (s.row("gather: energies of hits, captured")) {
        constexpr int count = 75'000;
        Vec const n{s.cells()};
        auto const energy = s.template output<float>(n);
        auto const charge = s.template input<float>(n);
        auto const channels = s.indices(n, Nearby{1, 40, count});
        auto const pedestal = s.template input<float>(Vec{count});
        auto const gain = s.template input<float>(Vec{count});
        s.measure([&](auto const& on) { each<HitEnergies>(on, inside(n), energy, charge, channels, pedestal, gain); });
    }
    if (s.row("reduction of structs: forecast skill")) {
        Vec const n{s.cells()};
        auto const forecast = s.template input<float>(n);
        auto const observed = s.template input<float>(n);
        s.measure([&](auto const& on) { total<SkillOf>(on, inside(n), Skill{}, AddSkills{}, forecast, observed); });
    }
    if (s.row("total variation at rank 3, captured")) {
        Index const n = s.side(2 * s.cells(), 3);
        auto const f = s.template input<double>(Vec{n / 2, n, n});
        auto const measured = s.template input<double>(f.extent());
        s.measure(
            [&](auto const& on) { total<DenoisingCost>(on, inside(f.extent() - 1), 0.0, ferry::Plus{}, f, measured); });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Index const n : {26, 82, 258, 816}) {
        Vec const box{n + 2, 3 * n / 2 + 2};
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(3 * n / 2) + " cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            auto const forcing = [&] { return s.template input<double>(box); };
            auto const u = field(), v = field(), thickness = field(), cover = field();
            auto const strength = field(), viscosity = field(), divergence = field(), tension = field();
            auto const shear = field(), xx = field(), yy = field(), xy = field();
            auto const movedThickness = field(), movedCover = field();
            auto const windX = forcing(), windY = forcing(), frost = forcing();
            auto const cells = inside(box, 1);
            s.measure([&](auto const& on) {
                each<IceStrength>(on, cells, strength, thickness, cover);
                each<StrainRates>(on, cells, divergence, tension, shear, u, v);
                each<IceViscosity>(on, cells, viscosity, strength, divergence, tension, shear);
                each<IceStresses>(on, cells, xx, yy, xy, viscosity, strength, divergence, tension, shear);
                each<IceDrift>(on, cells, u, v, xx, yy, xy, thickness, windX, windY);
                each<Coasts>(on, inside(Vec{u.extent(1)}), u, v);
                each<CarryIce>(on, cells, movedThickness, thickness, u, v);
                each<CarryIce>(on, cells, movedCover, cover, u, v);
                each<Ridge>(on, cells, movedCover, shear);
                each<Freeze>(on, cells, thickness, cover, movedThickness, movedCover, frost);
                total<IceExport>(on, cells, 0.0, ferry::Plus{}, thickness, u);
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

} // namespace apps::ice
