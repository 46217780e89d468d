// Kernels that add up terms in a loop at each position.
#pragma once

#include "../common.hpp"

namespace apps::tuning::inner_loops::sums {

template <class M>
struct AddModes {
    FERRY_FN void operator()(Int<M> i, Out<M, double> out, In<M, double, 2> modes, In<M, double> amplitudes) const {
        for (Int<M> k = 0; k < modes.extent(0); ++k) {
            out(i) += amplitudes(k) * modes(k, i);
        }
    }
};

template <class M>
struct Filter {
    FERRY_FN void operator()(Int<M> i, Out<M, float> out, In<M, float> signal, In<M, float> taps) const {
        out(i) = 0;
        for (Int<M> k = 0; k < taps.extent(0); ++k) {
            out(i) += taps(k) * signal(i + k);
        }
    }
};

template <class M>
struct Product : MixedShapes {
    FERRY_FN void operator()(Int<M> i, Int<M> j, Out<M, float, 2> c, In<M, float, 2> a, In<M, float, 2> b) const {
        float sum = 0;
        for (Int<M> k = 0; k < a.extent(1); ++k) {
            sum += a(i, k) * b(k, j);
        }
        c(i, j) = sum;
    }
};

template <class M>
struct Scores {
    FERRY_FN void operator()(Int<M> i, Out<M, double> scores, In<M, double, 2> features, In<M, double> weights) const {
        double sum = 0;
        for (Int<M> k = 0; k < features.extent(1); ++k) {
            sum += features(i, k) * weights(k);
        }
        scores(i) = sum;
    }
};

/// One scoring step for the ability of each pupil who sat an exam, by Birnbaum's model, and its standard error.
template <class M>
struct Ability {
    Out<M, float> next, error;
    In<M, float> ability;
    In<M, int, 2> correct;
    In<M, float> difficulty, discrimination;

    FERRY_FN void operator()(Int<M> pupil) const {
        constexpr float guess = 0.2F, meanAbility = 1.5F;
        float const theta = ability(pupil);
        float slope = meanAbility - theta, information = 1;
        for (Int<M> question = 0; question < correct.extent(1); ++question) {
            float const a = discrimination(question);
            float const knows = 1 / (1 + math::exp(a * (difficulty(question) - theta)));
            float const p = guess + (1 - guess) * knows;
            slope += a * knows * ((correct(pupil, question) != 0 ? 1 - p : -p) / p);
            information += a * a * knows * knows * (1 - p) / p;
        }
        next(pupil) = theta + slope / information;
        error(pupil) = 1 / math::sqrt(information);
    }
};

/// Three answers in five are right.
struct Marks {
    FERRY_FN int operator()(int answer) const { return hash(answer) % 5 < 3 ? 1 : 0; }
};

/// The power of each turbine in each layout of a wind farm, behind the Gaussian wakes of those upwind of it.
template <class M>
struct Wakes {
    Out<M, float, 2> power;
    In<M, float, 2> east, north;
    In<M, float> thrust;

    FERRY_FN void operator()(Int<M> layout, Int<M> turbine) const {
        constexpr float site = 40, spread = 0.035F, wind = 11, rated = 10.5F; // lengths are in rotor diameters
        float losses = 0;
        for (Int<M> other = 0; other < east.extent(1); ++other) {
            float const behind = site * (east(layout, turbine) - east(layout, other));
            float const aside = site * (north(layout, turbine) - north(layout, other)), width = 0.35F + spread * behind;
            if (behind > 0 && math::abs(aside) < 6 * width) {
                float const centre = 1 - math::sqrt(1 - 0.05F * thrust(other) / (width * width));
                losses += centre * math::exp(-0.5F * aside * aside / (width * width));
            }
        }
        float const load = math::clamp(wind * (1 - losses) / rated, 0.0F, 1.0F);
        power(layout, turbine) = load * load * load;
    }
};

struct Charge {
    using Scalar = float;
    float x, y, z, amount;
};

/// The electrostatic potential of a molecule on a grid beside it.
template <class M>
struct Potential {
    Out<M, float, 3> potential;
    In<M, Charge> charges;

    FERRY_FN void operator()(Int<M> z, Int<M> y, Int<M> x) const {
        float const spacing = 0.5F / static_cast<float>(potential.extent(2));
        float sum = 0;
        for (Int<M> k = 0; k < charges.extent(0); ++k) {
            Charge const c = charges(k);
            sum += c.amount * ferry::math::rsqrt(square(c.x - spacing * static_cast<float>(x)) +
                                                 square(c.y - spacing * static_cast<float>(y)) +
                                                 square(c.z - spacing * static_cast<float>(z)));
        }
        potential(z, y, x) = sum;
    }
};

/// The log-likelihood of each frame of speech under a speaker's mixture of Gaussians with diagonal covariances.
template <class M>
struct Speaker {
    Out<M, float> likelihood;
    In<M, float, 2> cepstra, means, precisions;
    In<M, float> logWeights;

    static constexpr int components = 16, features = 13;

    FERRY_FN void operator()(Int<M> frame) const {
        float scores[components];
        float best = -1e30F;
        for (int c = 0; c < components; ++c) {
            float distance = 0;
            for (int k = 0; k < features; ++k) {
                float const offset = cepstra(frame, k) - means(c, k);
                distance += precisions(c, k) * offset * offset;
            }
            scores[c] = logWeights(c) - 0.5F * distance;
            best = math::max(best, scores[c]);
        }
        float sum = 0;
        for (float const score : scores) {
            sum += math::exp(score - best);
        }
        likelihood(frame) = best + math::log(sum);
    }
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

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("out(i) += in a loop")) {
        Index const n = s.cells() / 20;
        auto const out = s.template output<double>(Vec{n});
        auto const modes = s.template input<double>(Vec{32, n});
        auto const amplitudes = s.template input<double>(Vec{32});
        s.measure([&](auto const& on) { each<AddModes>(on, inside(Vec{n}), out, modes, amplitudes); });
    }
    if (s.row("out(i) += in a loop: a filter")) {
        Index const n = s.work() / 12;
        auto const out = s.template output<float>(Vec{n});
        auto const signal = s.template input<float>(Vec{n + 30});
        auto const taps = s.template input<float>(Vec{31});
        s.measure([&](auto const& on) { each<Filter>(on, inside(Vec{n}), out, signal, taps); });
    }
    if (s.row("a dot product for each position")) {
        Index const n = s.side(s.work() / 32, 2);
        auto const c = s.template output<float>(Vec{n, n});
        auto const a = s.template input<float>(Vec{n, 64});
        auto const b = s.template input<float>(Vec{64, n});
        s.measure([&](auto const& on) { each<Product>(on, inside(Vec{n, n}), c, a, b); });
    }
    if (s.row("a dot product for each row of 20")) {
        Index const n = s.cells() / 12;
        auto const scores = s.template output<double>(Vec{n});
        auto const features = s.template input<double>(Vec{n, 20});
        auto const weights = s.template input<double>(Vec{20});
        s.measure([&](auto const& on) { each<Scores>(on, inside(Vec{n}), scores, features, weights); });
    }
    if (s.row("an exam of 40 questions, captured")) {
        constexpr int questions = 40;
        Index const n = s.work() / 80;
        auto const next = s.template output<float>(Vec{n}), error = s.template output<float>(Vec{n});
        auto const correct = s.indices(Vec{n, questions}, Marks{});
        auto const column = [&](Index size) { return s.template input<float>(Vec{size}); };
        auto const ability = column(n), difficulty = column(questions), discrimination = column(questions);
        s.measure([&](auto const& on) {
            each<Ability>(on, inside(Vec{n}), next, error, ability, correct, difficulty, discrimination);
        });
    }
    if (s.row("wakes of 36 wind turbines, captured")) {
        constexpr int turbines = 36;
        Vec const box{s.work() / 60 / turbines, turbines};
        auto const power = s.template output<float>(box);
        auto const east = floats(s, box), north = floats(s, box);
        auto const thrust = floats(s, Vec{turbines});
        s.measure([&](auto const& on) { each<Wakes>(on, inside(box), power, east, north, thrust); });
    }
    if (s.row("a sum over charges, captured")) {
        auto const potential = s.template output<float>(Vec<3>::all(s.side(s.work() / 48, 3)));
        auto const charges = s.template input<Charge>(Vec{45});
        s.measure([&](auto const& on) { each<Potential>(on, inside(potential.extent()), potential, charges); });
    }
    if (s.row("a mixture of 16 Gaussians, captured")) {
        constexpr int components = Speaker<ByHand>::components, features = Speaker<ByHand>::features;
        Index const n = s.work() / 80;
        auto const likelihood = s.template output<float>(Vec{n});
        auto const table = [&](Index rows) { return s.template input<float>(Vec{rows, features}); };
        auto const cepstra = table(n), means = table(components), precisions = table(components);
        auto const weights = s.template input<float>(Vec{components});
        s.measure([&](auto const& on) {
            each<Speaker>(on, inside(Vec{n}), likelihood, cepstra, means, precisions, weights);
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
}

} // namespace apps::tuning::inner_loops::sums
