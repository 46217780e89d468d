// Kernels of finance, medicine, networks and machines: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <cstdint>
#include <string>

namespace apps::money {

namespace math = ferry::math;

/// The rate at which a flow of plasma changes the magnetic vector potential, to sixth order.
template <class M>
struct Induction {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 4> rate, In<M, double, 4> a,
                             In<M, double, 4> u) const {
        constexpr double resistivity = 5e-3;
        auto const first = [](auto const& f) { return (45 * (f(1) - f(-1)) - 9 * (f(2) - f(-2)) + f(3) - f(-3)) / 60; };
        auto const second = [](auto const& f) {
            return (270 * (f(1) + f(-1)) - 27 * (f(2) + f(-2)) + 2 * (f(3) + f(-3)) - 490 * f(0)) / 180;
        };
        double slope[3][3];
        double laplacian[3];
        for (int c = 0; c < 3; ++c) {
            auto const alongX = [&](int n) { return a(c, z, y, x + n); };
            auto const alongY = [&](int n) { return a(c, z, y + n, x); };
            auto const alongZ = [&](int n) { return a(c, z + n, y, x); };
            slope[c][0] = first(alongX);
            slope[c][1] = first(alongY);
            slope[c][2] = first(alongZ);
            laplacian[c] = second(alongX) + second(alongY) + second(alongZ);
        }
        double const bx = slope[2][1] - slope[1][2];
        double const by = slope[0][2] - slope[2][0];
        double const bz = slope[1][0] - slope[0][1];
        double const ux = u(0, z, y, x), uy = u(1, z, y, x), uz = u(2, z, y, x);
        rate(0, z, y, x) = uy * bz - uz * by + resistivity * laplacian[0];
        rate(1, z, y, x) = uz * bx - ux * bz + resistivity * laplacian[1];
        rate(2, z, y, x) = ux * by - uy * bx + resistivity * laplacian[2];
    }
};

/// A step back in time of an American put in Heston's model, over the variance and the logarithm of the price.
template <class M>
struct AmericanPut {
    Out<M, double, 2> earlier;
    In<M, double, 2> value;
    In<M, double> variances, prices;

    FERRY_FN void operator()(Int<M> j, Int<M> i) const {
        constexpr double interest = 0.03, reversion = 1.5, longRun = 0.06, sigma = 0.3, correlation = -0.7;
        constexpr double strike = 2.8, dx = 0.01, dv = 0.005, dt = 2e-4;
        double const v = 0.04 * variances(j);
        double const here = value(j, i);
        double const ux = (value(j, i + 1) - value(j, i - 1)) * (0.5 / dx);
        double const uv = (value(j + 1, i) - value(j - 1, i)) * (0.5 / dv);
        double const uxx = (value(j, i + 1) - 2 * here + value(j, i - 1)) * (1 / (dx * dx));
        double const uvv = (value(j + 1, i) - 2 * here + value(j - 1, i)) * (1 / (dv * dv));
        double const uxv = (value(j + 1, i + 1) - value(j + 1, i - 1) - value(j - 1, i + 1) + value(j - 1, i - 1)) *
                           (0.25 / (dx * dv));
        double const diffusion = 0.5 * v * (uxx + 2 * correlation * sigma * uxv + sigma * sigma * uvv);
        double const drift = (interest - 0.5 * v) * ux + reversion * (longRun - v) * uv;
        earlier(j, i) = math::max(here + dt * (diffusion + drift - interest * here), strike - prices(i));
    }
};

/// Air that is heated from below: the flow on a D2Q9 lattice, with buoyancy by Guo's forcing, and the heat on D2Q5.
template <class M>
struct Convection {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 3> nextFlow, Out<M, float, 3> nextHeat,
                             In<M, float, 3> flow, In<M, float, 3> heat) const {
        constexpr int ex[] = {0, 1, -1, 0, 0, 1, -1, 1, -1};
        constexpr int ey[] = {0, 0, 0, 1, -1, 1, -1, -1, 1};
        constexpr float omega = 1.6F, omegaHeat = 1.4F, expansion = 1e-3F, ambient = 7.5F;
        float g[5];
        float temperature = 0;
        for (int k = 0; k < 5; ++k) {
            g[k] = heat(k, y - ey[k], x - ex[k]);
            temperature += g[k];
        }
        float f[9];
        for (int k = 0; k < 9; ++k) {
            f[k] = flow(k, y - ey[k], x - ex[k]);
        }
        float const density = f[0] + f[1] + f[2] + f[3] + f[4] + f[5] + f[6] + f[7] + f[8];
        float const lift = density * expansion * (temperature - ambient);
        float const u = (f[1] - f[2] + f[5] - f[6] + f[7] - f[8]) / density;
        float const v = (f[3] - f[4] + f[5] - f[6] - f[7] + f[8] + 0.5F * lift) / density;
        for (int k = 0; k < 9; ++k) {
            float const weight = k == 0 ? 4.0F / 9 : k < 5 ? 1.0F / 9 : 1.0F / 36;
            auto const cx = static_cast<float>(ex[k]);
            auto const cy = static_cast<float>(ey[k]);
            float const along = cx * u + cy * v;
            float const rest = weight * density * (1 + 3 * along + 4.5F * along * along - 1.5F * (u * u + v * v));
            float const source = weight * (1 - 0.5F * omega) * (3 * (cy - v) + 9 * along * cy) * lift;
            nextFlow(k, y, x) = f[k] - omega * (f[k] - rest) + source;
            if (k < 5) {
                float const restHeat = (k == 0 ? 1.0F / 3 : 1.0F / 6) * temperature * (1 + 3 * along);
                nextHeat(k, y, x) = g[k] - omegaHeat * (g[k] - restHeat);
            }
        }
    }
};

/// Projects a population five years ahead by the cohort-component method. The last age group is open-ended.
template <class M>
struct Cohorts {
    Out<M, float, 4> later;
    In<M, float, 4> people, migrants;
    In<M, float, 3> mortality;
    In<M, float, 2> fertility;
    In<M, float> trend;

    FERRY_FN void operator()(Int<M> scenario, Int<M> region, Int<M> sex, Int<M> age) const {
        constexpr int female = 0;
        auto const survivors = [&](Int<M> group) {
            return people(scenario, region, sex, group) * (1 - 0.02F * mortality(region, sex, group));
        };
        float count = 0;
        if (age == 0) {
            for (int mother = 3; mother < 10; ++mother) {
                count += 0.2F * fertility(region, mother) * people(scenario, region, female, mother);
            }
            count *= trend(scenario) * (sex == female ? 0.488F : 0.512F);
        } else {
            count = survivors(age - 1);
            if (age == people.extent(3) - 1) {
                count += survivors(age);
            }
        }
        later(scenario, region, sex, age) = count + 0.05F * migrants(scenario, region, sex, age);
    }
};

/// A level of Felsenstein's pruning of evolutionary trees: the likelihood of each base at a node, from its children.
template <class M>
struct Prune : MixedShapes {
    FERRY_FN void operator()(Int<M> tree, Int<M> node, Int<M> site, Int<M> rate, Int<M> base, Out<M, double, 5> parents,
                             In<M, double, 5> children, In<M, double, 5> transition) const {
        Int<M> const left = 2 * node;
        Int<M> const right = left + 1;
        double fromLeft = 0;
        double fromRight = 0;
        for (int other = 0; other < 4; ++other) {
            fromLeft += transition(tree, left, rate, base, other) * children(tree, left, site, rate, other);
            fromRight += transition(tree, right, rate, base, other) * children(tree, right, site, rate, other);
        }
        parents(tree, node, site, rate, base) = fromLeft * fromRight;
    }
};

/// The active and the reactive power that are out of balance at each bus of an electric grid.
template <class M>
struct PowerMismatch {
    Out<M, double> active, reactive;
    In<M, int> firstLine, farEnd;
    In<M, double> conductance, susceptance, voltage, angle, activeLoad, reactiveLoad;

    FERRY_FN void operator()(Int<M> bus) const {
        double p = 0;
        double q = 0;
        for (Int<M> line = firstLine(bus); line < firstLine(bus + 1); ++line) {
            Int<M> const other = farEnd(line);
            double const lead = angle(bus) - angle(other);
            double const inPhase = voltage(bus) - voltage(other) * math::cos(lead);
            double const across = voltage(other) * math::sin(lead);
            p += conductance(line) * inPhase + susceptance(line) * across;
            q += susceptance(line) * inPhase - conductance(line) * across;
        }
        active(bus) = voltage(bus) * p + activeLoad(bus);
        reactive(bus) = voltage(bus) * q + reactiveLoad(bus);
    }
};

/// From 2 to 8 lines.
struct FirstLine {
    FERRY_FN int operator()(int bus) const { return 5 * bus + static_cast<int>(hash(bus) % 4); }
};

/// The chance that each payment is a fraud, by boosted decision trees that are complete and stored level by level.
template <class M>
struct FraudScore : MixedShapes {
    static constexpr int depth = 5;
    static constexpr int splits = (1 << depth) - 1;

    FERRY_FN void operator()(Int<M> payment, Out<M, float> chance, In<M, float, 2> features, In<M, int, 2> asked,
                             In<M, float, 2> thresholds, In<M, float, 2> leaves) const {
        float score = 0;
        for (Int<M> tree = 0; tree < leaves.extent(0); ++tree) {
            int node = 0;
            for (int level = 0; level < depth; ++level) {
                node = 2 * node + (features(payment, asked(tree, node)) < thresholds(tree, node) ? 1 : 2);
            }
            score += leaves(tree, node - splits) - 1.6F;
        }
        chance(payment) = 1 / (1 + math::exp(-score));
    }
};

struct AnyBelow {
    unsigned count;

    FERRY_FN int operator()(int i) const { return static_cast<int>(hash(i) % count); }
};

/// The speeds of the joints of each robot arm that move its hand as asked: damped least squares, by Cholesky's method.
template <class M>
struct JointSpeeds : MixedShapes {
    static constexpr int joints = 7;

    FERRY_FN void operator()(Int<M> arm, Out<M, double, 2> speeds, In<M, double, 3> jacobian,
                             In<M, double, 2> twist) const {
        constexpr double damping = 0.05;
        double lower[6][6];
        double y[6];
        for (int r = 0; r < 6; ++r) {
            for (int c = 0; c <= r; ++c) {
                double sum = r == c ? damping : 0;
                for (int k = 0; k < joints; ++k) {
                    sum += jacobian(arm, r, k) * jacobian(arm, c, k);
                }
                for (int k = 0; k < c; ++k) {
                    sum -= lower[r][k] * lower[c][k];
                }
                lower[r][c] = r == c ? math::sqrt(sum) : sum / lower[c][c];
            }
            y[r] = twist(arm, r);
            for (int k = 0; k < r; ++k) {
                y[r] -= lower[r][k] * y[k];
            }
            y[r] /= lower[r][r];
        }
        for (int r = 5; r >= 0; --r) {
            for (int k = r + 1; k < 6; ++k) {
                y[r] -= lower[k][r] * y[k];
            }
            y[r] /= lower[r][r];
        }
        for (int k = 0; k < joints; ++k) {
            double speed = 0;
            for (int r = 0; r < 6; ++r) {
                speed += jacobian(arm, r, k) * y[r];
            }
            speeds(arm, k) = speed;
        }
    }
};

/// What an insurer must hold for each life policy: its expected claims and costs less its premiums, year by year.
template <class M>
struct Reserves {
    Out<M, double> reserve;
    In<M, int> ages, terms;
    In<M, double> cover, premium, mortality, lapses, interest;

    FERRY_FN void operator()(Int<M> policy) const {
        double inForce = 1;
        double discount = 1;
        double cost = 0.1;
        double sum = 0;
        for (int year = 0; year < terms(policy); ++year) {
            double const deaths = inForce * 0.01 * mortality(ages(policy) + year);
            sum += discount * inForce * (cost - premium(policy));
            discount /= 1 + 0.02 * interest(year);
            sum += discount * deaths * 100 * cover(policy);
            inForce = (inForce - deaths) * (1 - 0.03 * lapses(year));
            cost *= 1.02;
        }
        reserve(policy) = sum;
    }
};

/// From 20 to 59 years.
struct Ages {
    FERRY_FN int operator()(int policy) const { return 20 + static_cast<int>(hash(policy) % 40); }
};

/// The book is sorted by product: cover for loans, then for mortgages, then for the whole of life, up to 110 years.
struct Terms {
    int policies;

    FERRY_FN int operator()(int policy) const {
        auto const bits = static_cast<int>(hash(policy) >> 16U);
        if (policy < policies / 2) {
            return 1 + bits % 5;
        }
        return policy < policies / 20 * 17 ? 5 + bits % 26 : 110 - Ages{}(policy);
    }
};

struct Gaussian {
    using Scalar = float;
    float centre[3], scale[3], rotation[4], opacity;
};

struct Splat {
    using Scalar = float;
    float x, y, depth, conic[3], radius, opacity;
};

/// Projects the Gaussians of a scene to ellipses on the screen.
template <class M>
struct ProjectSplats {
    FERRY_FN void operator()(Int<M> i, Out<M, Splat> splats, In<M, Gaussian> scene) const {
        constexpr float focal = 900, blur = 0.3F;
        Gaussian const& g = scene(i);
        float const depth = g.centre[2] + 2;
        float const tx = (g.centre[0] - 1.5F) / depth;
        float const ty = (g.centre[1] - 1.5F) / depth;
        float const w = g.rotation[0], x = g.rotation[1], y = g.rotation[2], z = g.rotation[3];
        float const s = 2 / (w * w + x * x + y * y + z * z);
        float const turn[3][3] = {{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
                                  {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
                                  {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)}};
        float xx = blur, xy = 0, yy = blur;
        for (int axis = 0; axis < 3; ++axis) {
            float const length = 0.01F * g.scale[axis] * focal / depth;
            float const dx = length * (turn[0][axis] - tx * turn[2][axis]);
            float const dy = length * (turn[1][axis] - ty * turn[2][axis]);
            xx += dx * dx;
            xy += dx * dy;
            yy += dy * dy;
        }
        float const inverse = 1 / (xx * yy - xy * xy);
        float const widest = 0.5F * (xx + yy) + math::sqrt(0.25F * (xx - yy) * (xx - yy) + xy * xy);
        Splat& splat = splats(i);
        splat.x = 960 + focal * tx;
        splat.y = 540 + focal * ty;
        splat.depth = depth;
        splat.conic[0] = yy * inverse;
        splat.conic[1] = -xy * inverse;
        splat.conic[2] = xx * inverse;
        splat.radius = 3 * math::sqrt(widest);
        splat.opacity = 1 / (1 + math::exp(-g.opacity));
    }
};

/// The two parity blocks of each stripe of a RAID 6 array. The second is a polynomial over GF(256).
template <class M>
struct Parity {
    FERRY_FN void operator()(Int<M> stripe, Int<M> byte, Out<M, std::uint8_t, 2> p, Out<M, std::uint8_t, 2> q,
                             In<M, std::uint8_t, 3> data) const {
        std::uint8_t plain = 0;
        std::uint8_t weighted = 0;
        for (Int<M> disk = data.extent(1) - 1; disk >= 0; --disk) {
            std::uint8_t const value = data(stripe, disk, byte);
            plain ^= value;
            weighted = static_cast<std::uint8_t>((weighted << 1) ^ ((weighted & 0x80) != 0 ? 0x1d : 0) ^ value);
        }
        p(stripe, byte) = plain;
        q(stripe, byte) = weighted;
    }
};

/// Undoes the distortion of a lens, through maps that give the source of each pixel in 32nds of a pixel.
template <class M>
struct Undistort {
    Out<M, float, 2> straight;
    In<M, float, 2> photo;
    In<M, int, 2> mapY, mapX;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        int const row = mapY(y, x) >> 5;
        int const column = mapX(y, x) >> 5;
        if (row < 0 || column < 0 || row + 1 >= photo.extent(0) || column + 1 >= photo.extent(1)) {
            straight(y, x) = 0;
            return;
        }
        float const down = static_cast<float>(mapY(y, x) & 31) / 32;
        float const right = static_cast<float>(mapX(y, x) & 31) / 32;
        float const above = (1 - right) * photo(row, column) + right * photo(row, column + 1);
        float const below = (1 - right) * photo(row + 1, column) + right * photo(row + 1, column + 1);
        straight(y, x) = (1 - down) * above + down * below;
    }
};

/// The map of a barrel distortion along one axis.
struct LensMap {
    int height, width, axis;

    FERRY_FN int operator()(int i) const {
        int const row = i / width;
        double const y = row - 0.5 * height;
        double const x = i % width - 0.5 * width;
        double const stretch = 1.05 - 0.4 * (x * x + y * y) / (static_cast<double>(width) * width);
        return static_cast<int>(32 * (axis == 0 ? 0.5 * height + stretch * y : 0.5 * width + stretch * x));
    }
};

/// A force, and its moment about the origin.
struct Load {
    using Scalar = double;
    double force[3], moment[3];
};

struct AddLoads {
    FERRY_FN Load operator()(Load a, Load const& b) const {
        for (int d = 0; d < 3; ++d) {
            a.force[d] += b.force[d];
            a.moment[d] += b.moment[d];
        }
        return a;
    }
};

/// What the pressure and the friction of the air do to each panel of an aircraft's skin.
template <class M>
struct PanelLoad {
    FERRY_FN Load operator()(Int<M> panel, In<M, double, 2> centre, In<M, double, 2> area, In<M, double, 2> friction,
                             In<M, double> pressure) const {
        constexpr double freeStream = 1.013;
        Load load;
        for (int d = 0; d < 3; ++d) {
            load.force[d] = (freeStream - pressure(panel)) * area(panel, d) + 0.01 * friction(panel, d);
        }
        double const x = centre(panel, 0) - 1.25, y = centre(panel, 1), z = centre(panel, 2) - 0.5;
        load.moment[0] = y * load.force[2] - z * load.force[1];
        load.moment[1] = z * load.force[0] - x * load.force[2];
        load.moment[2] = x * load.force[1] - y * load.force[0];
        return load;
    }
};

/// What a plan of radiotherapy is penalised for: too little dose in the target, and too much in any organ.
template <class M>
struct DosePenalty {
    static constexpr int air = 0, target = 1, organs = 8;

    In<M, float, 3> dose;
    In<M, int, 3> labels;
    In<M, double> limit, importance;

    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x) const {
        int const organ = labels(z, y, x);
        if (organ == air) {
            return 0;
        }
        double const excess = dose(z, y, x) - limit(organ);
        return organ == target || excess > 0 ? importance(organ) * excess * excess : 0;
    }
};

/// A round trunk in square slices, with the target at its core and six organs about it.
struct Anatomy {
    int side;

    FERRY_FN int operator()(int i) const {
        int const x = 2 * (i % side) - side;
        int const y = 2 * (i / side % side) - side;
        int const squared = x * x + y * y;
        if (10 * squared > 9 * side * side) {
            return DosePenalty<ByHand>::air;
        }
        return 20 * squared < side * side ? DosePenalty<ByHand>::target
                                          : 2 + (x + side) * 3 / (2 * side) + (y < 0 ? 0 : 3);
    }
};

// The kernels of a step of a tumour that grows under chemotherapy. The outermost cells hold boundary values.

template <class M>
struct Seep {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> spread, In<M, double, 3> c) const {
        double const around =
            c(z, y, x - 1) + c(z, y, x + 1) + c(z, y - 1, x) + c(z, y + 1, x) + c(z - 1, y, x) + c(z + 1, y, x);
        spread(z, y, x) = c(z, y, x) + 0.12 * (around - 6 * c(z, y, x));
    }
};

/// The vessels supply oxygen, and living cells use it up. Both are implicit.
template <class M>
struct Breathe {
    Out<M, double, 3> oxygen;
    In<M, double, 3> spread, vessels, living;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr double inBlood = 2;
        double const supply = 0.1 * vessels(z, y, x);
        double const uptake = 0.15 * living(z, y, x) / (0.5 + spread(z, y, x));
        oxygen(z, y, x) = (spread(z, y, x) + supply * inBlood) / (1 + supply + uptake);
    }
};

template <class M>
struct Infuse {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> drug, In<M, double, 3> spread,
                             In<M, double, 3> vessels) const {
        drug(z, y, x) = 0.97 * spread(z, y, x) + 0.02 * vessels(z, y, x) * (1 - spread(z, y, x));
    }
};

/// The floor of the box is a plane of symmetry.
template <class M>
struct MirrorFloor {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> living, Out<M, double, 3> dead) const {
        living(0, y, x) = living(1, y, x);
        dead(0, y, x) = dead(1, y, x);
    }
};

template <class M>
struct Crowding {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> pressure, In<M, double, 3> living,
                             In<M, double, 3> dead) const {
        double const packed = 0.25 * (living(z, y, x) + dead(z, y, x));
        pressure(z, y, x) = packed * packed * packed;
    }
};

/// Cells move down the gradient of the pressure, by Darcy's law.
template <class M>
struct Invade {
    Out<M, double, 3> moved;
    In<M, double, 3> living, pressure, mobility;

    FERRY_FN double inflow(Int<M> z, Int<M> y, Int<M> x, int dz, int dy, int dx) const {
        double const drop = pressure(z + dz, y + dy, x + dx) - pressure(z, y, x);
        double const upwind = drop > 0 ? living(z + dz, y + dy, x + dx) : living(z, y, x);
        return 0.5 * (mobility(z, y, x) + mobility(z + dz, y + dy, x + dx)) * drop * upwind;
    }

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const gain = inflow(z, y, x, 0, 0, -1) + inflow(z, y, x, 0, 0, 1) + inflow(z, y, x, 0, -1, 0) +
                            inflow(z, y, x, 0, 1, 0) + inflow(z, y, x, -1, 0, 0) + inflow(z, y, x, 1, 0, 0);
        moved(z, y, x) = living(z, y, x) + 0.02 * gain;
    }
};

template <class M>
struct DivideAndDie {
    Out<M, double, 3> living, dead;
    In<M, double, 3> moved, pressure, oxygen, drug;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const fed = oxygen(z, y, x) / (0.5 + oxygen(z, y, x));
        double const births = 0.05 * fed * math::max(1 - pressure(z, y, x), 0.0);
        double const deaths = 0.01 * (1 - fed) + 0.02 * (1 - math::exp(-drug(z, y, x)));
        living(z, y, x) = moved(z, y, x) * (1 + births - deaths);
        dead(z, y, x) = 0.97 * dead(z, y, x) + deaths * moved(z, y, x);
    }
};

/// Cells that lack oxygen give off a growth factor.
template <class M>
struct CallForBlood {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> factor, In<M, double, 3> living,
                             In<M, double, 3> oxygen) const {
        double const o = oxygen(z, y, x);
        factor(z, y, x) = 0.95 * factor(z, y, x) + 0.05 * living(z, y, x) / (1 + o * o);
    }
};

/// Vessels sprout where the growth factor is, and collapse under pressure.
template <class M>
struct Sprout {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> vessels, In<M, double, 3> factor,
                             In<M, double, 3> pressure) const {
        double const v = vessels(z, y, x);
        double const urge = factor(z, y, x) / (1 + factor(z, y, x));
        vessels(z, y, x) = v + 0.02 * (urge * (2 - v) - pressure(z, y, x) * v);
    }
};

/// The volume of the tumour in millilitres.
template <class M>
struct Burden {
    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x, In<M, double, 3> living, In<M, double, 3> dead) const {
        return 2.5e-4 * (living(z, y, x) + dead(z, y, x));
    }
};

template <class Acc>
void grids(Suite<Acc>& s) {
    if (s.row("magnetic induction, sixth order")) {
        Index const n = s.side(s.cells() / 5, 3) + 6;
        auto const rate = s.template output<double>(Vec{3, n, n, n});
        auto const a = s.template input<double>(rate.extent());
        auto const u = s.template input<double>(rate.extent());
        s.measure([&](auto const& on) { each<Induction>(on, inside(Vec{n, n, n}, 3), rate, a, u); });
    }
    if (s.row("Heston's equation, captured")) {
        Index const n = s.side(s.cells() / 2, 2);
        Vec const box{n + 1, 2 * n + 1};
        auto const earlier = s.template output<double>(box);
        auto const value = s.template input<double>(box);
        auto const variances = s.template input<double>(Vec{box[0]});
        auto const prices = s.template input<double>(Vec{box[1]});
        s.measure([&](auto const& on) { each<AmericanPut>(on, inside(box, 1), earlier, value, variances, prices); });
    }
    if (s.row("lattice-Boltzmann D2Q9 and D2Q5")) {
        Index const n = s.side(s.cells() / 20, 2);
        Vec const box{n + 2, 3 * n + 2};
        auto const nextFlow = s.template output<float>(Vec{9, box[0], box[1]});
        auto const nextHeat = s.template output<float>(Vec{5, box[0], box[1]});
        auto const flow = s.template input<float>(nextFlow.extent());
        auto const heat = s.template input<float>(nextHeat.extent());
        s.measure([&](auto const& on) { each<Convection>(on, inside(box, 1), nextFlow, nextHeat, flow, heat); });
    }
    if (s.row("rank 4, rows of 18: cohorts, captured")) {
        constexpr int regions = 400, groups = 18;
        Index const scenarios = s.cells() / (regions * 2 * groups);
        auto const later = s.template output<float>(Vec{scenarios, regions, 2, groups});
        auto const people = s.template input<float>(later.extent());
        auto const migrants = s.template input<float>(later.extent());
        auto const mortality = s.template input<float>(Vec{regions, 2, groups});
        auto const fertility = s.template input<float>(Vec{regions, groups});
        auto const trend = s.template input<float>(Vec{scenarios});
        s.measure([&](auto const& on) {
            each<Cohorts>(on, inside(later.extent()), later, people, migrants, mortality, fertility, trend);
        });
    }
    if (s.row("rank 5, rows of 4: phylogenies")) {
        constexpr int nodes = 6, sites = 350, rates = 4;
        Index const trees = s.cells() / 2 / (nodes * sites * rates * 4) + 1;
        auto const parents = s.template output<double>(Vec{trees, nodes, sites, rates, 4});
        auto const children = s.template input<double>(Vec{trees, 2 * nodes, sites, rates, 4});
        auto const transition = s.template input<double>(Vec{trees, 2 * nodes, rates, 4, 4});
        s.measure([&](auto const& on) { each<Prune>(on, inside(parents.extent()), parents, children, transition); });
    }
}

template <class Acc>
void innerLoops(Suite<Acc>& s) {
    if (s.row("sparse rows of 2 to 8: power, captured")) {
        auto const buses = static_cast<int>(s.cells() / 20);
        auto const active = s.template output<double>(Vec{buses});
        auto const reactive = s.template output<double>(Vec{buses});
        auto const firstLine = s.indices(Vec{buses + 1}, FirstLine{});
        auto const farEnd = s.indices(Vec{5 * (buses + 1)}, Nearby{5, 300, buses});
        auto const ofLines = [&] { return s.template input<double>(farEnd.extent()); };
        auto const ofBuses = [&] { return s.template input<double>(Vec{buses}); };
        auto const conductance = ofLines(), susceptance = ofLines();
        auto const voltage = ofBuses(), angle = ofBuses(), activeLoad = ofBuses(), reactiveLoad = ofBuses();
        s.measure([&](auto const& on) {
            each<PowerMismatch>(on, inside(Vec{buses}), active, reactive, firstLine, farEnd, conductance, susceptance,
                                voltage, angle, activeLoad, reactiveLoad);
        });
    }
    if (s.row("20 decision trees of depth 5")) {
        constexpr int trees = 20, columns = 12, splits = FraudScore<ByHand>::splits;
        Index const n = s.work() / 100;
        auto const chance = s.template output<float>(Vec{n});
        auto const features = s.template input<float>(Vec{n, columns});
        auto const asked = s.indices(Vec{trees, splits}, AnyBelow{columns});
        auto const thresholds = s.template input<float>(asked.extent());
        auto const leaves = s.template input<float>(Vec{trees, splits + 1});
        s.measure(
            [&](auto const& on) { each<FraudScore>(on, inside(Vec{n}), chance, features, asked, thresholds, leaves); });
    }
    if (s.row("a 6 x 6 solve for each robot arm")) {
        constexpr int joints = JointSpeeds<ByHand>::joints;
        Index const n = s.cells() / 40;
        auto const speeds = s.template output<double>(Vec{n, joints});
        auto const jacobian = s.template input<double>(Vec{n, 6, joints});
        auto const twist = s.template input<double>(Vec{n, 6});
        s.measure([&](auto const& on) { each<JointSpeeds>(on, inside(Vec{n}), speeds, jacobian, twist); });
    }
    if (s.row("uneven work: life policies, captured")) {
        auto const n = static_cast<int>(s.work() / 40);
        auto const reserve = s.template output<double>(Vec{n});
        auto const ages = s.indices(Vec{n}, Ages{});
        auto const terms = s.indices(Vec{n}, Terms{n});
        auto const cover = s.template input<double>(Vec{n});
        auto const premium = s.template input<double>(Vec{n});
        auto const table = [&] { return s.template input<double>(Vec{110}); };
        auto const mortality = table(), lapses = table(), interest = table();
        s.measure([&](auto const& on) {
            each<Reserves>(on, inside(Vec{n}), reserve, ages, terms, cover, premium, mortality, lapses, interest);
        });
    }
}

template <class Acc>
void bulk(Suite<Acc>& s) {
    if (s.row("array of structs: Gaussian splats")) {
        Vec const n{s.cells() / 6};
        auto const splats = s.template output<Splat>(n);
        auto const scene = s.template input<Gaussian>(n);
        s.measure([&](auto const& on) { each<ProjectSplats>(on, inside(n), splats, scene); });
    }
    if (s.row("bytes: parity of six disks")) {
        constexpr int block = 4096;
        Index const stripes = 3 * s.cells() / 2 / block;
        auto const p = s.template output<std::uint8_t>(Vec{stripes, block});
        auto const q = s.template output<std::uint8_t>(p.extent());
        auto const data = s.template input<std::uint8_t>(Vec{stripes, 6, block});
        s.measure([&](auto const& on) { each<Parity>(on, inside(p.extent()), p, q, data); });
    }
    if (s.row("gather: lens distortion, captured")) {
        auto const height = static_cast<int>(s.side(2 * s.cells() / 3, 2));
        int const width = 3 * height / 2;
        Vec const box{height, width};
        auto const straight = s.template output<float>(box);
        auto const photo = s.template input<float>(box);
        auto const mapY = s.indices(box, LensMap{height, width, 0});
        auto const mapX = s.indices(box, LensMap{height, width, 1});
        s.measure([&](auto const& on) { each<Undistort>(on, inside(box), straight, photo, mapY, mapX); });
    }
    if (s.row("reduction of structs: loads on a wing")) {
        Index const n = s.cells() / 5;
        auto const vectors = [&] { return s.template input<double>(Vec{n, 3}); };
        auto const centre = vectors(), area = vectors(), friction = vectors();
        auto const pressure = s.template input<double>(Vec{n});
        s.measure([&](auto const& on) {
            total<PanelLoad>(on, inside(Vec{n}), Load{}, AddLoads{}, centre, area, friction, pressure);
        });
    }
    if (s.row("dose penalty at rank 3, captured")) {
        auto const n = static_cast<int>(s.side(2 * s.cells(), 3));
        auto const dose = s.template input<float>(Vec{3 * n / 4, n, n});
        auto const labels = s.indices(dose.extent(), Anatomy{n});
        auto const limit = s.template input<double>(Vec{DosePenalty<ByHand>::organs});
        auto const importance = s.template input<double>(limit.extent());
        s.measure([&](auto const& on) {
            total<DosePenalty>(on, inside(dose.extent()), 0.0, ferry::Plus{}, dose, labels, limit, importance);
        });
    }
}

template <class Acc>
void steps(Suite<Acc>& s) {
    for (Index const n : {12, 28, 58, 126}) {
        Vec const box{n / 2 + 2, n + 2, n + 2};
        if (s.row("time step, " + std::to_string(n / 2) + " x " + std::to_string(n) + "^2 cells")) {
            auto const field = [&] { return s.template output<double>(box); };
            auto const living = field(), dead = field(), oxygen = field(), drug = field(), vessels = field();
            auto const factor = field(), pressure = field(), spread = field(), moved = field();
            auto const mobility = s.template input<double>(box);
            auto const cells = inside(box, 1);
            s.measure([&](auto const& on) {
                each<Seep>(on, cells, spread, oxygen);
                each<Breathe>(on, cells, oxygen, spread, vessels, living);
                each<Seep>(on, cells, spread, drug);
                each<Infuse>(on, cells, drug, spread, vessels);
                each<MirrorFloor>(on, inside(Vec{box[1], box[2]}), living, dead);
                each<Crowding>(on, inside(box), pressure, living, dead);
                each<Invade>(on, cells, moved, living, pressure, mobility);
                each<DivideAndDie>(on, cells, living, dead, moved, pressure, oxygen, drug);
                each<CallForBlood>(on, cells, factor, living, oxygen);
                each<Sprout>(on, cells, vessels, factor, pressure);
                total<Burden>(on, cells, 0.0, ferry::Plus{}, living, dead);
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

} // namespace apps::money
