// Kernels that read arrays of structs, and write another.
#pragma once

#include "../common.hpp"

namespace apps::tuning::arrays_of_structs::with_struct_inputs {

struct Gas {
    using Scalar = double;
    double density, px, py, pz, energy;
};

template <class M>
struct EulerFlux {
    FERRY_FN void operator()(Int<M> i, Out<M, Gas> flux, In<M, Gas> state) const {
        Gas const g = state(i);
        double const u = g.px / g.density;
        double const p = 0.4 * (g.energy - 0.5 * (g.px * g.px + g.py * g.py + g.pz * g.pz) / g.density);
        flux(i) = {g.px, g.px * u + p, g.py * u, g.pz * u, (g.energy + p) * u};
    }
};

/// The correlations of the two feeds of one radio dish with those of another.
struct Visibility {
    using Scalar = float;
    float re[4], im[4], weight[4];
};

/// Applies the complex gains of the feeds.
template <class M>
struct Calibrate {
    Out<M, Visibility> corrected;
    In<M, Visibility> raw;
    In<M, int, 2> dishes;
    In<M, float, 3> gains;

    FERRY_FN void operator()(Int<M> i) const {
        Int<M> const a = dishes(i, 0), b = dishes(i, 1);
        for (int p = 0; p < 4; ++p) {
            float const re = gains(a, p / 2, 0) * gains(b, p % 2, 0) + gains(a, p / 2, 1) * gains(b, p % 2, 1);
            float const im = gains(a, p / 2, 1) * gains(b, p % 2, 0) - gains(a, p / 2, 0) * gains(b, p % 2, 1);
            corrected(i).re[p] = re * raw(i).re[p] - im * raw(i).im[p];
            corrected(i).im[p] = re * raw(i).im[p] + im * raw(i).re[p];
            corrected(i).weight[p] = raw(i).weight[p] / (re * re + im * im);
        }
    }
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

struct Attitude {
    using Scalar = float;
    float w, x, y, z;
    float bias[3];
};

struct Inertial {
    using Scalar = float;
    float turning[3], acceleration[3];
};

/// Mahony's filter turns each drone's attitude as its gyroscopes say, and leans it towards the gravity that it feels.
template <class M>
struct LevelDrones {
    Out<M, Attitude> attitudes;
    In<M, Inertial> sensors;

    FERRY_FN void operator()(Int<M> drone) const {
        constexpr float proportional = 2, integral = 0.1F, forgetting = 0.999F, dt = 0.01F;
        Attitude q = attitudes(drone);
        Inertial const& sensor = sensors(drone);
        float const ax = sensor.acceleration[0], ay = sensor.acceleration[1], az = sensor.acceleration[2];
        float const felt = math::sqrt(ax * ax + ay * ay + az * az);
        float const upX = 2 * (q.x * q.z - q.w * q.y), upY = 2 * (q.w * q.x + q.y * q.z);
        float const upZ = q.w * q.w - q.x * q.x - q.y * q.y + q.z * q.z;
        float const error[3] = {(ay * upZ - az * upY) / felt, (az * upX - ax * upZ) / felt,
                                (ax * upY - ay * upX) / felt};
        float half[3];
        for (int d = 0; d < 3; ++d) {
            q.bias[d] = forgetting * q.bias[d] - integral * dt * error[d];
            half[d] = 0.5F * dt * (sensor.turning[d] - q.bias[d] + proportional * error[d]);
        }
        float const w = q.w - q.x * half[0] - q.y * half[1] - q.z * half[2];
        float const x = q.x + q.w * half[0] + q.y * half[2] - q.z * half[1];
        float const y = q.y + q.w * half[1] - q.x * half[2] + q.z * half[0];
        float const z = q.z + q.w * half[2] + q.x * half[1] - q.y * half[0];
        float const scale = 1 / math::sqrt(w * w + x * x + y * y + z * z);
        q.w = scale * w;
        q.x = scale * x;
        q.y = scale * y;
        q.z = scale * z;
        attitudes(drone) = q;
    }
};

struct Tensor {
    using Scalar = float;
    float xx, yy, zz, xy, xz, yz;
};

struct Material {
    using Scalar = float;
    Tensor stress;
    float plasticStrain;
};

/// Von Mises plasticity with hardening: an elastic trial, and a return to the yield surface.
template <class M>
struct RadialReturn {
    FERRY_FN void operator()(Int<M> i, Out<M, Material> next, In<M, Material> now, In<M, Tensor> strain) const {
        constexpr float shear = 0.1F;
        constexpr float hardening = 0.05F;
        Tensor const old = now(i).stress;
        Tensor const e = strain(i);
        float const swelling = 0.15F * (e.xx + e.yy + e.zz);
        Tensor s{old.xx + 2 * shear * e.xx + swelling,
                 old.yy + 2 * shear * e.yy + swelling,
                 old.zz + 2 * shear * e.zz + swelling,
                 old.xy + 2 * shear * e.xy,
                 old.xz + 2 * shear * e.xz,
                 old.yz + 2 * shear * e.yz};
        float const mean = (s.xx + s.yy + s.zz) / 3;
        float const mises = ferry::math::sqrt(1.5F * (square(s.xx - mean) + square(s.yy - mean) + square(s.zz - mean)) +
                                              3 * (square(s.xy) + square(s.xz) + square(s.yz)));
        float plastic = now(i).plasticStrain;
        if (float const excess = mises - (5.5F + hardening * plastic); excess > 0) {
            float const flow = excess / (3 * shear + hardening);
            float const k = 1 - 3 * shear * flow / mises;
            s = {mean + k * (s.xx - mean),
                 mean + k * (s.yy - mean),
                 mean + k * (s.zz - mean),
                 k * s.xy,
                 k * s.xz,
                 k * s.yz};
            plastic += flow;
        }
        next(i) = {s, plastic};
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("array of structs: Euler flux")) {
        auto const flux = s.template output<Gas>(Vec{s.cells() / 6});
        auto const state = s.template input<Gas>(flux.extent());
        s.measure([&](auto const& on) { each<EulerFlux>(on, inside(flux.extent()), flux, state); });
    }
    if (s.row("array of structs: gains, captured")) {
        auto const corrected = s.template output<Visibility>(Vec{s.cells() / 10});
        auto const raw = s.template input<Visibility>(corrected.extent());
        auto const dishes = s.indices(Vec{raw.extent(0), 2}, Nearby{128, 31, 64});
        auto const gains = s.template input<float>(Vec{64, 2, 2});
        s.measure([&](auto const& on) { each<Calibrate>(on, inside(raw.extent()), corrected, raw, dishes, gains); });
    }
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
    if (s.row("array of structs: Gaussian splats")) {
        Vec const n{s.cells() / 6};
        auto const splats = s.template output<Splat>(n);
        auto const scene = s.template input<Gaussian>(n);
        s.measure([&](auto const& on) { each<ProjectSplats>(on, inside(n), splats, scene); });
    }
    if (s.row("array of structs: drones, captured")) {
        Vec const n{s.cells() / 5};
        auto const attitudes = s.template output<Attitude>(n);
        auto const sensors = s.template input<Inertial>(n);
        s.measure([&](auto const& on) { each<LevelDrones>(on, inside(n), attitudes, sensors); });
    }
    if (s.row("array of structs: plasticity")) {
        auto const next = s.template output<Material>(Vec{s.cells() / 5});
        auto const now = s.template input<Material>(next.extent());
        auto const strain = s.template input<Tensor>(next.extent());
        s.measure([&](auto const& on) { each<RadialReturn>(on, inside(next.extent()), next, now, strain); });
    }
}

} // namespace apps::tuning::arrays_of_structs::with_struct_inputs
