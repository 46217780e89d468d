// Kernels of lenses, nerves, floods and lakes: a part of the tuning set.
#pragma once

#include "../suite.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace apps::lenses {

namespace math = ferry::math;

/// A step towards the shape of a lens that spreads a lamp's light as wanted, by the equation of Monge and Ampere.
template <class M>
struct ShapeLens {
    static constexpr int reach = 3;

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 2> next, In<M, double, 2> sag, In<M, double, 2> lamp,
                             In<M, double, 2> wanted) const {
        constexpr double first[reach] = {3.0 / 4, -3.0 / 20, 1.0 / 60};
        constexpr double second[reach] = {3.0 / 2, -3.0 / 20, 1.0 / 90};
        constexpr double centre = -49.0 / 18, dt = 0.05;
        double xx = centre * sag(y, x), yy = xx, xy = 0;
        for (int j = 1; j <= reach; ++j) {
            xx += second[j - 1] * (sag(y, x + j) + sag(y, x - j));
            yy += second[j - 1] * (sag(y + j, x) + sag(y - j, x));
            for (int i = 1; i <= reach; ++i) {
                xy += first[j - 1] * first[i - 1] *
                      (sag(y + j, x + i) - sag(y + j, x - i) - sag(y - j, x + i) + sag(y - j, x - i));
            }
        }
        double const laplacian = math::sqrt(xx * xx + yy * yy + 2 * xy * xy + 2 * lamp(y, x) / wanted(y, x));
        next(y, x) = sag(y, x) + dt * (xx + yy - laplacian);
    }
};

/// The magnetisation of a memory chip's film precesses and settles in the field of exchange, chirality and anisotropy.
template <class M>
struct Skyrmions {
    Out<M, float, 3> nextX, nextY, nextZ;
    In<M, float, 3> mx, my, mz, anisotropy;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        constexpr float exchange = 0.6F, chirality = 0.15F, applied = 0.2F, damping = 0.3F, dt = 0.02F;
        auto const laplacian = [&](In<M, float, 3> const& m) {
            return m(z, y, x - 1) + m(z, y, x + 1) + m(z, y - 1, x) + m(z, y + 1, x) + m(z - 1, y, x) + m(z + 1, y, x) -
                   6 * m(z, y, x);
        };
        float const a = mx(z, y, x), b = my(z, y, x), c = mz(z, y, x);
        float const divergence = mx(z, y, x + 1) - mx(z, y, x - 1) + my(z, y + 1, x) - my(z, y - 1, x);
        float const hx = exchange * laplacian(mx) + chirality * (mz(z, y, x + 1) - mz(z, y, x - 1));
        float const hy = exchange * laplacian(my) + chirality * (mz(z, y + 1, x) - mz(z, y - 1, x));
        float const hz = exchange * laplacian(mz) - chirality * divergence + anisotropy(z, y, x) * c + applied;
        float const tx = b * hz - c * hy, ty = c * hx - a * hz, tz = a * hy - b * hx;
        float const u = a - dt * (tx + damping * (b * tz - c * ty));
        float const v = b - dt * (ty + damping * (c * tx - a * tz));
        float const w = c - dt * (tz + damping * (a * ty - b * tx));
        float const length = math::sqrt(u * u + v * v + w * w);
        nextX(z, y, x) = u / length;
        nextY(z, y, x) = v / length;
        nextZ(z, y, x) = w / length;
    }
};

/// Wind through a porous hedge, on a lattice of 9 speeds that collide by their central moments.
template <class M>
struct Hedge {
    /// Turns what moves back, rests and moves on into its first three moments about the velocity `u`.
    FERRY_FN static void toMoments(float& a, float& b, float& c, float u) {
        float const sum = a + b + c, odd = c - a, even = c + a;
        a = sum;
        b = odd - u * sum;
        c = even - 2 * u * odd + u * u * sum;
    }

    /// The inverse of `toMoments`.
    FERRY_FN static void fromMoments(float& a, float& b, float& c, float u) {
        float const odd = b + u * a, even = c + 2 * u * b + u * u * a;
        b = a - even;
        a = 0.5F * (even - odd);
        c = 0.5F * (even + odd);
    }

    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, float, 3> next, In<M, float, 3> now,
                             In<M, float, 2> foliage) const {
        constexpr float omega = 1.8F, leafDrag = 0.2F;
        float f[3][3];
        float density = 0, u = 0, v = 0;
        for (int j = 0; j < 3; ++j) {
            for (int i = 0; i < 3; ++i) {
                f[j][i] = now(3 * j + i, y + 1 - j, x + 1 - i);
                density += f[j][i];
                u += static_cast<float>(i - 1) * f[j][i];
                v += static_cast<float>(j - 1) * f[j][i];
            }
        }
        u /= density;
        v /= density;
        for (auto& line : f) {
            toMoments(line[0], line[1], line[2], u);
        }
        for (int i = 0; i < 3; ++i) {
            toMoments(f[0][i], f[1][i], f[2][i], v);
        }
        float const normal = 0.5F * (1 - omega) * (f[0][2] - f[2][0]);
        f[0][2] = density / 3 + normal;
        f[2][0] = density / 3 - normal;
        f[1][1] *= 1 - omega;
        f[1][2] = f[2][1] = 0;
        f[2][2] = density / 9;
        float const kept = 1 / (1 + leafDrag * foliage(y, x) * math::sqrt(u * u + v * v));
        for (int i = 0; i < 3; ++i) {
            fromMoments(f[0][i], f[1][i], f[2][i], kept * v);
        }
        for (int j = 0; j < 3; ++j) {
            fromMoments(f[j][0], f[j][1], f[j][2], kept * u);
            for (int i = 0; i < 3; ++i) {
                next(3 * j + i, y, x) = f[j][i];
            }
        }
    }
};

/// What a model of one nerve fibre in free water leaves unexplained of a brain scan, in each direction of the gradient.
template <class M>
struct BallAndStick {
    Out<M, float, 4> residual;
    In<M, float, 4> signal;
    In<M, float, 3> unweighted, diffusivity, fibreX, fibreY, fibreZ;
    In<M, float, 2> gradient;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Int<M> direction) const {
        constexpr float weighting = 0.7F, fibreShare = 0.6F, scale = 0.12F;
        float const cosine =
            scale * (gradient(direction, 0) * fibreX(z, y, x) + gradient(direction, 1) * fibreY(z, y, x) +
                     gradient(direction, 2) * fibreZ(z, y, x));
        float const decay = weighting * diffusivity(z, y, x);
        float const ball = math::exp(-decay), stick = math::exp(-decay * cosine * cosine);
        residual(z, y, x, direction) =
            signal(z, y, x, direction) - unweighted(z, y, x) * ((1 - fibreShare) * ball + fibreShare * stick);
    }
};

/// A poker player's regret for each action grows by what it would have won, and the mean strategy follows the last one.
template <class M>
struct Regrets {
    FERRY_FN void operator()(Int<M> board, Int<M> betting, Int<M> seat, Int<M> hand, Int<M> action,
                             Out<M, double, 5> regret, Out<M, double, 5> meanStrategy, In<M, double, 5> strategy,
                             In<M, double, 5> payoff, In<M, double, 4> value, In<M, double, 4> reach) const {
        constexpr double discount = 0.95;
        double const own = reach(board, betting, seat, hand), opponent = reach(board, betting, 1 - seat, hand);
        double const missed = payoff(board, betting, seat, hand, action) - value(board, betting, seat, hand);
        double& r = regret(board, betting, seat, hand, action);
        r = math::max(discount * r + opponent * missed, 0.0);
        double& mean = meanStrategy(board, betting, seat, hand, action);
        mean = discount * mean + (1 - discount) * own * strategy(board, betting, seat, hand, action);
    }
};

/// A round of clearing: the share of its debts that each firm can pay, from its cash and what its debtors pay it.
template <class M>
struct Clearing {
    Out<M, double> nextShare;
    In<M, int> firstClaim, debtor;
    In<M, double> claim, share, cash, debts;

    FERRY_FN void operator()(Int<M> firm) const {
        constexpr double recovery = 0.55, leverage = 14;
        double assets = cash(firm);
        for (Int<M> k = firstClaim(firm); k < firstClaim(firm + 1); ++k) {
            assets += claim(k) * math::min(recovery * share(debtor(k)), 1.0);
        }
        nextShare(firm) = math::min(assets / (leverage * debts(firm)), 1.0);
    }
};

/// From 1 to 23 claims.
struct FirstClaim {
    static constexpr int mean = 12;

    FERRY_FN int operator()(int firm) const { return mean * firm + static_cast<int>(hash(firm) % mean); }
};

/// The filter that best predicts each frame of speech from its past, by Levinson and Durbin's recursion.
template <class M>
struct PredictSpeech : MixedShapes {
    static constexpr int order = 10;

    FERRY_FN void operator()(Int<M> frame, Out<M, float, 2> filter, Out<M, float> gain, In<M, float, 2> speech) const {
        constexpr float silence = 1.5F;
        float correlation[order + 1];
        for (int lag = 0; lag <= order; ++lag) {
            float sum = 0;
            for (Int<M> t = lag; t < speech.extent(1); ++t) {
                sum += (speech(frame, t) - silence) * (speech(frame, t - lag) - silence);
            }
            correlation[lag] = sum;
        }
        float a[order] = {}, previous[order] = {};
        float error = 1.001F * correlation[0];
        for (int m = 0; m < order; ++m) {
            float rest = correlation[m + 1];
            for (int k = 0; k < m; ++k) {
                rest -= a[k] * correlation[m - k];
                previous[k] = a[k];
            }
            a[m] = rest / error;
            for (int k = 0; k < m; ++k) {
                a[k] -= a[m] * previous[m - 1 - k];
            }
            error *= 1 - a[m] * a[m];
        }
        for (int k = 0; k < order; ++k) {
            filter(frame, k) = a[k];
        }
        gain(frame) = math::sqrt(error);
    }
};

/// The upward part of the Earth's magnetic field at each point of a survey, from Gauss's spherical harmonics.
template <class M>
struct Geomagnetism {
    Out<M, double> upward;
    In<M, double> colatitude, longitude, radius;
    In<M, double, 2> g, h;

    static constexpr int degree = 13;

    FERRY_FN void operator()(Int<M> point) const {
        double const cosTheta = math::cos(colatitude(point)), sinTheta = math::sin(colatitude(point));
        double const cosPhi = math::cos(longitude(point)), sinPhi = math::sin(longitude(point));
        double const ratio = 1 / radius(point);
        double field = 0, diagonal = 1, firstPower = ratio * ratio, c = 1, s = 0;
        for (int m = 0; m <= degree; ++m) {
            double legendre = diagonal, before = 0, power = firstPower;
            for (int n = m; n <= degree; ++n) {
                if (n > 0) {
                    field += (n + 1) * power * legendre * (g(n, m) * c + h(n, m) * s);
                }
                double const after = cosTheta * legendre - (n * n - m * m) / (4.0 * n * n - 1) * before;
                before = legendre;
                legendre = after;
                power *= ratio;
            }
            double const turned = c * cosPhi - s * sinPhi;
            s = s * cosPhi + c * sinPhi;
            c = turned;
            diagonal *= sinTheta;
            firstPower *= ratio;
        }
        upward(point) = field;
    }
};

/// Fisher's exact test of whether buyers of each product prefer the new page of a shop. Best sellers take longest.
template <class M>
struct ExactTest {
    FERRY_FN void operator()(Int<M> product, Out<M, double> midP, In<M, int, 2> table) const {
        constexpr double negligible = 1e-16;
        // The chance of the tables with more on the diagonal a, d, as a multiple of that of the one observed.
        auto const tail = [](int a, int b, int c, int d) {
            double term = 1, sum = 0;
            for (int k = 0; k < b && k < c && term > negligible * sum; ++k) {
                term *= static_cast<double>(b - k) * (c - k) / (static_cast<double>(a + k + 1) * (d + k + 1));
                sum += term;
            }
            return sum;
        };
        int const a = table(product, 0), b = table(product, 1), c = table(product, 2), d = table(product, 3);
        double const above = tail(a, b, c, d), below = tail(b, a, d, c);
        midP(product) = (above + 0.5) / (above + 1 + below);
    }
};

/// Tables of four counts near a square from 4 to 4,096. Most are small, and those of a department are alike.
struct Visits {
    FERRY_FN int operator()(int i) const {
        int const product = i / 4, department = product / 700;
        unsigned const most = 2U << (hash(department + 17) % 6), root = 2 + hash(product) % (most - 1);
        return static_cast<int>(root * root + hash(hash(i)) % (3 * root));
    }
};

struct Tyre {
    using Scalar = double;
    double slipAlong, slipAcross, traction, cornering, warmth, wear;
};

/// The forces on each tyre of a fleet by the brush model. Sliding warms the rubber and wears it, and both change grip.
template <class M>
struct RollTyres {
    Out<M, Tyre> tyres;
    In<M, double> throttle, steering, load;

    FERRY_FN void operator()(Int<M> i) const {
        constexpr double relaxation = 0.2, stiffness = 20, bestWarmth = 1.8;
        Tyre& tyre = tyres(i);
        tyre.slipAlong += relaxation * (0.05 * throttle(i) - tyre.slipAlong);
        tyre.slipAcross += relaxation * (0.04 * steering(i) - tyre.slipAcross);
        double const slip = math::sqrt(tyre.slipAlong * tyre.slipAlong + tyre.slipAcross * tyre.slipAcross);
        double const off = tyre.warmth - bestWarmth;
        double const grip = 1.1 * load(i) / ((1 + 0.3 * off * off) * (1 + 0.05 * tyre.wear));
        double const sliding = math::min(stiffness * slip / (3 * grip), 1.0), sticking = 1 - sliding;
        double const force = grip * (1 - sticking * sticking * sticking), rubbing = force * slip * sliding;
        tyre.traction = force * tyre.slipAlong / slip;
        tyre.cornering = force * tyre.slipAcross / slip;
        tyre.warmth += 0.1 * rubbing - 0.01 * (tyre.warmth - 1);
        tyre.wear += 1e-4 * rubbing * tyre.warmth;
    }
};

/// Evens out the pixels of a thermal camera, and replaces each dead one by the median of its four neighbours.
template <class M>
struct ThermalCamera {
    Out<M, std::uint16_t, 2> image;
    In<M, std::uint16_t, 2> raw;
    In<M, std::int16_t, 2> offset;
    In<M, std::uint8_t, 2> gain;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        constexpr int weakest = 3;
        auto const corrected = [&](Int<M> j, Int<M> i) {
            return math::clamp(raw(j, i) * (384 + gain(j, i)) / 512 + offset(j, i) / 16, 0, 65535);
        };
        int level = corrected(y, x);
        if (gain(y, x) < weakest) {
            int const a = corrected(y, x - 1), b = corrected(y, x + 1);
            int const c = corrected(y - 1, x), d = corrected(y + 1, x);
            level = (math::max(math::min(a, b), math::min(c, d)) + math::min(math::max(a, b), math::max(c, d))) / 2;
        }
        image(y, x) = static_cast<std::uint16_t>(level);
    }
};

/// What an insurer pays for each building after a flood, from the water on its plot and the damage curve of its kind.
template <class M>
struct FloodLosses {
    static constexpr int knots = 17;

    FERRY_FN void operator()(Int<M> building, Out<M, float> paid, In<M, int> plot, In<M, int> kind, In<M, float> floor,
                             In<M, float> worth, In<M, float> water, In<M, float, 2> damage) const {
        constexpr float knotsPerMetre = 12, deductible = 0.05F, limit = 1.2F;
        float const depth = water(plot(building)) - 0.7F * floor(building);
        float const place = math::clamp(knotsPerMetre * depth, 0.0F, knots - 1.0F);
        int const knot = math::min(static_cast<int>(place), knots - 2), curve = kind(building);
        float const low = damage(curve, knot), high = damage(curve, knot + 1);
        float const share = low + (place - static_cast<float>(knot)) * (high - low) - 1;
        paid(building) = math::clamp(share * worth(building) - deductible, 0.0F, limit);
    }
};

/// Any index below `count`.
struct Among {
    int count;

    FERRY_FN int operator()(int i) const { return static_cast<int>(hash(~static_cast<unsigned>(i)) % count); }
};

/// The weighted sums from which Kabsch's method finds the motion that lays one laser scan on another.
struct Alignment {
    using Scalar = double;
    double weight, from[3], to[3], products[3][3];
};

struct AddAlignments {
    FERRY_FN Alignment operator()(Alignment a, Alignment const& b) const {
        a.weight += b.weight;
        for (int j = 0; j < 3; ++j) {
            a.from[j] += b.from[j];
            a.to[j] += b.to[j];
            for (int i = 0; i < 3; ++i) {
                a.products[j][i] += b.products[j][i];
            }
        }
        return a;
    }
};

/// What one pair of points adds to them. Pairs that lie far apart count for less.
template <class M>
struct MatchedPoints {
    In<M, float, 2> scan, reference;

    FERRY_FN Alignment operator()(Int<M> pair) const {
        constexpr double tolerance = 0.4;
        double p[3], q[3], distance2 = 0;
        for (int d = 0; d < 3; ++d) {
            p[d] = scan(pair, d);
            q[d] = reference(pair, d);
            distance2 += (p[d] - q[d]) * (p[d] - q[d]);
        }
        Alignment part{};
        part.weight = 1 / (1 + distance2 / (tolerance * tolerance));
        for (int j = 0; j < 3; ++j) {
            part.from[j] = part.weight * p[j];
            part.to[j] = part.weight * q[j];
            for (int i = 0; i < 3; ++i) {
                part.products[j][i] = part.from[j] * q[i];
            }
        }
        return part;
    }
};

/// The elastic energy in each voxel of a loaded bone, whose stiffness grows with the square of its mineral.
template <class M>
struct BoneEnergy {
    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x, In<M, double, 3> u, In<M, double, 3> v, In<M, double, 3> w,
                               In<M, std::uint8_t, 3> mineral) const {
        constexpr double lambda = 0.577, mu = 0.385; // for a Young's modulus of 1
        double const u0 = u(z, y, x), v0 = v(z, y, x), w0 = w(z, y, x);
        double const xx = u(z, y, x + 1) - u0, yy = v(z, y + 1, x) - v0, zz = w(z + 1, y, x) - w0;
        double const xy = u(z, y + 1, x) - u0 + v(z, y, x + 1) - v0;
        double const xz = u(z + 1, y, x) - u0 + w(z, y, x + 1) - w0;
        double const yz = v(z + 1, y, x) - v0 + w(z, y + 1, x) - w0;
        double const swelling = xx + yy + zz, density = mineral(z, y, x) / 255.0;
        return density * density *
               (0.5 * lambda * swelling * swelling + mu * (xx * xx + yy * yy + zz * zz) +
                0.5 * mu * (xy * xy + xz * xz + yz * yz));
    }
};

// The kernels of a step of plankton in a reservoir. The water flows along x, z counts down from the surface, and the
// outermost cells hold boundary values.

inline constexpr double lakeStep = 0.02;

/// Sunlight fades down each column, and faster where algae shade it.
template <class M>
struct Shade {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> light, In<M, double, 3> algae,
                             In<M, double, 2> sun) const {
        double left = sun(y, x);
        for (Int<M> z = 1; z < light.extent(0) - 1; ++z) {
            light(z, y, x) = left;
            left /= 1.04 + 0.03 * algae(z, y, x);
        }
    }
};

/// The sun and the air warm the surface, and nothing else passes it.
template <class M>
struct LakeSurface {
    Out<M, double, 3> warmth, nutrient, algae, grazers;
    In<M, double, 2> sun;

    FERRY_FN void operator()(Int<M> y, Int<M> x) const {
        warmth(0, y, x) = 0.7 * warmth(1, y, x) + 0.4 * sun(y, x);
        nutrient(0, y, x) = nutrient(1, y, x);
        algae(0, y, x) = algae(1, y, x);
        grazers(0, y, x) = grazers(1, y, x);
    }
};

/// The mud on the bed gives off nutrient, and more of it when warm.
template <class M>
struct LakeBed {
    FERRY_FN void operator()(Int<M> y, Int<M> x, Out<M, double, 3> nutrient, In<M, double, 3> warmth,
                             In<M, double, 2> mud) const {
        Int<M> const bed = nutrient.extent(0) - 1;
        nutrient(bed, y, x) = 0.5 * nutrient(bed - 1, y, x) + 0.4 * mud(y, x) * warmth(bed - 1, y, x);
    }
};

/// How strongly eddies mix each cell with the one above. Warm water over cold damps them.
template <class M>
struct Eddies {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> mixing, In<M, double, 3> warmth,
                             In<M, double, 3> current) const {
        double const shear = current(z - 1, y, x) - current(z, y, x);
        double const richardson = math::max(warmth(z - 1, y, x) - warmth(z, y, x), 0.0) / (shear * shear + 0.05);
        mixing(z, y, x) = 0.05 + 2 / ((1 + 5 * richardson) * (1 + 5 * richardson));
    }
};

/// The current carries something downstream, and the eddies spread it.
template <class M>
struct Stir {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x, Out<M, double, 3> next, In<M, double, 3> now,
                             In<M, double, 3> mixing, In<M, double, 3> current) const {
        constexpr double sideways = 0.3;
        double const here = now(z, y, x);
        double const vertical =
            mixing(z, y, x) * (now(z - 1, y, x) - here) + mixing(z + 1, y, x) * (now(z + 1, y, x) - here);
        double const around = now(z, y, x - 1) + now(z, y, x + 1) + now(z, y - 1, x) + now(z, y + 1, x) - 4 * here;
        next(z, y, x) = here + lakeStep * (vertical + sideways * around - current(z, y, x) * (here - now(z, y, x - 1)));
    }
};

/// Algae grow on light and nutrient, grazers eat them, and the dead of both feed the water. Light also warms it.
template <class M>
struct FoodChain {
    Out<M, double, 3> warmth, nutrient, algae, grazers;
    In<M, double, 3> stirredWarmth, stirredNutrient, stirredAlgae, stirredGrazers, light;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        double const t = stirredWarmth(z, y, x), n = stirredNutrient(z, y, x), sun = light(z, y, x);
        double const a = stirredAlgae(z, y, x), g = stirredGrazers(z, y, x);
        double const growth = 0.6 * t * a * math::min(n / (n + 0.5), sun / (sun + 0.4));
        double const eaten = 0.5 * g * a * a / (1 + a * a), withered = 0.05 * a, starved = 0.1 * g * g;
        warmth(z, y, x) = t + 0.005 * lakeStep * sun;
        nutrient(z, y, x) = n + lakeStep * (0.6 * eaten + withered + starved - growth);
        algae(z, y, x) = a + lakeStep * (growth - eaten - withered);
        grazers(z, y, x) = g + lakeStep * (0.4 * eaten - starved);
    }
};

/// The plankton leaves freely at the dam.
template <class M>
struct Spillway {
    FERRY_FN void operator()(Int<M> z, Int<M> y, Out<M, double, 3> algae, Out<M, double, 3> grazers) const {
        Int<M> const dam = algae.extent(2) - 1;
        algae(z, y, dam) = algae(z, y, dam - 1);
        grazers(z, y, dam) = grazers(z, y, dam - 1);
    }
};

/// The carbon in all that lives.
template <class M>
struct LivingCarbon {
    FERRY_FN double operator()(Int<M> z, Int<M> y, Int<M> x, In<M, double, 3> algae, In<M, double, 3> grazers) const {
        return 6.6 * algae(z, y, x) + 5 * grazers(z, y, x);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    auto const floats = [&](auto const& extent) { return s.template input<float>(extent); };
    auto const doubles = [&](auto const& extent) { return s.template input<double>(extent); };
    if (s.row("a freeform lens, sixth order")) {
        constexpr int reach = ShapeLens<ByHand>::reach;
        auto const box = Vec<2>::all(s.side(s.cells() / 3, 2) + 2 * reach);
        auto const next = s.template output<double>(box);
        auto const sag = doubles(box), lamp = doubles(box), wanted = doubles(box);
        s.measure([&](auto const& on) { each<ShapeLens>(on, inside(box, reach), next, sag, lamp, wanted); });
    }
    if (s.row("skyrmions in a film, captured")) {
        constexpr int layers = 20;
        Index const n = s.side(s.cells() / 3 / layers, 2);
        Vec const box{layers + 2, n + 2, n + 2};
        auto const field = [&] { return s.template output<float>(box); };
        auto const nextX = field(), nextY = field(), nextZ = field();
        auto const mx = floats(box), my = floats(box), mz = floats(box), k = floats(box);
        s.measure([&](auto const& on) { each<Skyrmions>(on, inside(box, 1), nextX, nextY, nextZ, mx, my, mz, k); });
    }
    if (s.row("lattice-Boltzmann D2Q9, cascaded")) {
        Index const n = s.side(s.cells() / 20, 2);
        Vec const box{n + 2, 4 * n + 2};
        auto const next = s.template output<float>(Vec{9, box[0], box[1]});
        auto const now = floats(next.extent());
        auto const foliage = floats(box);
        s.measure([&](auto const& on) { each<Hedge>(on, inside(box, 1), next, now, foliage); });
    }
    if (s.row("rank 4, rows of 20: nerves, captured")) {
        constexpr int directions = 20;
        Index const n = s.side(s.cells() / 2 / directions, 3);
        Vec const box{n, n, n};
        auto const residual = s.template output<float>(Vec{n, n, n, directions});
        auto const signal = floats(residual.extent());
        auto const unweighted = floats(box), d = floats(box), fx = floats(box), fy = floats(box), fz = floats(box);
        auto const gradient = floats(Vec{directions, 3});
        s.measure([&](auto const& on) {
            each<BallAndStick>(on, inside(signal.extent()), residual, signal, unweighted, d, fx, fy, fz, gradient);
        });
    }
    if (s.row("rank 5, rows of 6: poker")) {
        constexpr int bettings = 27, seats = 2, hands = 169, actions = 6;
        Index const boards = std::max<Index>(1, s.cells() / 3 / (bettings * seats * hands * actions));
        Vec const box{boards, bettings, seats, hands, actions};
        Vec const situations{boards, bettings, seats, hands};
        auto const regret = s.template output<double>(box), mean = s.template output<double>(box);
        auto const strategy = doubles(box), payoff = doubles(box);
        auto const value = doubles(situations), reach = doubles(situations);
        s.measure(
            [&](auto const& on) { each<Regrets>(on, inside(box), regret, mean, strategy, payoff, value, reach); });
    }
    if (s.row("sparse rows, 1 to 23: debts, captured")) {
        constexpr int mean = FirstClaim::mean;
        Vec const n{s.cells() / 16}, entries{mean * (n[0] + 1)};
        auto const next = s.template output<double>(n);
        auto const first = s.indices(n + 1, FirstClaim{});
        auto const debtor = s.indices(entries, Nearby{mean, 30000, static_cast<int>(n[0])});
        auto const claim = doubles(entries), share = doubles(n), cash = doubles(n), debts = doubles(n);
        s.measure(
            [&](auto const& on) { each<Clearing>(on, inside(n), next, first, debtor, claim, share, cash, debts); });
    }
    if (s.row("linear prediction of order 10")) {
        constexpr int samples = 80;
        Vec const n{s.work() / 250};
        auto const filter = s.template output<float>(Vec{n[0], PredictSpeech<ByHand>::order});
        auto const gain = s.template output<float>(n);
        auto const speech = floats(Vec{n[0], samples});
        s.measure([&](auto const& on) { each<PredictSpeech>(on, inside(n), filter, gain, speech); });
    }
    if (s.row("geomagnetism to degree 13, captured")) {
        Vec const n{s.work() / 100};
        auto const terms = Vec<2>::all(Geomagnetism<ByHand>::degree + 1);
        auto const upward = s.template output<double>(n);
        auto const theta = doubles(n), phi = doubles(n), radius = doubles(n);
        auto const g = doubles(terms), h = doubles(terms);
        s.measure([&](auto const& on) { each<Geomagnetism>(on, inside(n), upward, theta, phi, radius, g, h); });
    }
    if (s.row("uneven work: Fisher's exact test")) {
        Vec const n{s.work() / 100};
        auto const midP = s.template output<double>(n);
        auto const table = s.indices(Vec{n[0], 4}, Visits{});
        s.measure([&](auto const& on) { each<ExactTest>(on, inside(n), midP, table); });
    }
    if (s.row("array of structs: tyres, captured")) {
        Vec const n{s.cells() / 7};
        auto const tyres = s.template output<Tyre>(n);
        auto const throttle = doubles(n), steering = doubles(n), load = doubles(n);
        s.measure([&](auto const& on) { each<RollTyres>(on, inside(n), tyres, throttle, steering, load); });
    }
    if (s.row("16 bits: a thermal camera, captured")) {
        Index const n = s.side(s.cells() / 20, 2);
        Vec const box{4 * n, 5 * n};
        auto const image = s.template output<std::uint16_t>(box);
        auto const raw = s.template input<std::uint16_t>(box);
        auto const offset = s.template input<std::int16_t>(box);
        auto const gain = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { each<ThermalCamera>(on, inside(box, 1), image, raw, offset, gain); });
    }
    if (s.row("gather: insured losses in a flood")) {
        constexpr int kinds = 45, perPlot = 3;
        Vec const plots{s.cells() / 6}, n{perPlot * plots[0]};
        auto const paid = s.template output<float>(n);
        auto const plot = s.indices(n, Nearby{perPlot, 50000, static_cast<int>(plots[0])});
        auto const kind = s.indices(n, Among{kinds});
        auto const floor = floats(n), worth = floats(n), water = floats(plots);
        auto const damage = floats(Vec{kinds, FloodLosses<ByHand>::knots});
        s.measure(
            [&](auto const& on) { each<FloodLosses>(on, inside(n), paid, plot, kind, floor, worth, water, damage); });
    }
    if (s.row("reduction of structs: scans, captured")) {
        Vec const n{s.cells() / 3};
        auto const scan = floats(Vec{n[0], 3}), reference = floats(Vec{n[0], 3});
        s.measure([&](auto const& on) {
            total<MatchedPoints>(on, inside(n), Alignment{}, AddAlignments{}, scan, reference);
        });
    }
    if (s.row("energy in a bone at rank 3")) {
        Index const n = s.side(s.cells() / 4, 3);
        Vec const voxels{2 * n, n, n}, box = voxels + 1;
        auto const u = doubles(box), v = doubles(box), w = doubles(box);
        auto const mineral = s.template input<std::uint8_t>(box);
        s.measure([&](auto const& on) { total<BoneEnergy>(on, inside(voxels), 0.0, ferry::Plus{}, u, v, w, mineral); });
    }
    for (Index const n : {5, 11, 23, 50}) {
        if (s.row("time step, " + std::to_string(n) + " x " + std::to_string(2 * n) + " x " + std::to_string(4 * n) +
                  " cells")) {
            Vec const box{n + 2, 2 * n + 2, 4 * n + 2};
            Vec const plan{box[1], box[2]};
            auto const field = [&] { return s.template output<double>(box); };
            auto const warmth = field(), nutrient = field(), algae = field(), grazers = field();
            auto const t = field(), p = field(), a = field(), g = field(), light = field(), mixing = field();
            auto const current = doubles(box);
            auto const sun = doubles(plan), mud = doubles(plan);
            auto const cells = inside(box, 1);
            auto const columns = inside(plan, 1);
            s.measure([&](auto const& on) {
                each<Shade>(on, columns, light, algae, sun);
                each<LakeSurface>(on, columns, warmth, nutrient, algae, grazers, sun);
                each<LakeBed>(on, columns, nutrient, warmth, mud);
                each<Eddies>(on, cells, mixing, warmth, current);
                each<Stir>(on, cells, t, warmth, mixing, current);
                each<Stir>(on, cells, p, nutrient, mixing, current);
                each<Stir>(on, cells, a, algae, mixing, current);
                each<Stir>(on, cells, g, grazers, mixing, current);
                each<FoodChain>(on, cells, warmth, nutrient, algae, grazers, t, p, a, g, light);
                each<Spillway>(on, inside(Vec{box[0], box[1]}, 1), algae, grazers);
                total<LivingCarbon>(on, cells, 0.0, ferry::Plus{}, algae, grazers);
            });
        }
    }
}

} // namespace apps::lenses
