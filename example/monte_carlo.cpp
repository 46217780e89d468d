// An integral whose samples, and whose sum, have the same bits on every back end.
#include "support.hpp"

#include <ferry/algorithm.hpp>

// [integrand]
/// x y z at a random point of the unit cube, whose integral is 1/8.
struct Sample {
    std::uint64_t seed;

    FERRY_FN double operator()(ferry::Index i) const {
        ferry::Philox random(seed, i);
        double const x = random.uniform();
        double const y = random.uniform();
        return x * y * random.uniform();
    }
};

template <class Acc>
double integrate(ferry::Queue<Acc> const& queue, ferry::Index samples, std::uint64_t seed) {
    return ferry::transformReduce(queue, samples, 0.0, ferry::reproducible(), Sample{seed}) /
           static_cast<double>(samples);
}
// [integrand]

int main(int argc, char** argv) {
    ferry::Index samples = 2'000'000;
    ferry::Index seed = 1;
    return example::main(
        argc, argv, "Integrates x y z over the unit cube, and compares the bits with those of one CPU thread.",
        {{"--samples", "points", &samples, 100}, {"--seed", "of the generator", &seed, 0}},
        [&]<class Acc>(Acc /*acc*/) {
            double const mean = integrate(example::announce<Acc>(), samples, static_cast<std::uint64_t>(seed));
            double const serial = integrate(ferry::Queue<ferry::Serial>{}, samples, static_cast<std::uint64_t>(seed));
            std::printf("%.17g here, %.17g on one thread\n", mean, serial);
            return example::verdict(mean == serial &&
                                    std::abs(mean - 0.125) < 1 / std::sqrt(static_cast<double>(samples)));
        });
}
