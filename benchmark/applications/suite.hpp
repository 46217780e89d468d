// Makes the data of a row, times its contenders in alternation, checks that they agree, and prints the table.
#pragma once

#include "contenders.hpp"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>

namespace apps {

struct Options {
    std::string filter;
    std::string accelerator;
    Index shrink = 1;
    Index grow = 1; // of the sizes that memory bounds
    bool blocking = false;
    bool ownMemory = false; // for the baselines, while they are timed
};

/// Floating-point values from 1 up to 2, and any bits for integers.
template <class T>
struct Noise {
    unsigned seed;

    FERRY_FN T operator()(int i) const {
        unsigned const bits = hash(i + seed * 0x9e3779b9U);
        if constexpr (std::is_floating_point_v<T>) {
            return 1 + static_cast<T>(bits >> 9U) / (1 << 23);
        } else {
            return static_cast<T>(bits);
        }
    }
};

/// Indices below `size`: entry i lies within `reach` of i / `each`, with wrapping.
struct Nearby {
    int each, reach, size;

    FERRY_FN int operator()(int i) const {
        return static_cast<int>((i / each + hash(i) % (2 * reach + 1) + (size - reach % size)) % size);
    }
};

template <class T>
struct CopyOf {
    T const* source;

    FERRY_FN T operator()(int i) const { return source[i]; }
};

template <class Acc>
class Suite {
    using Hand = Baseline<Acc>;
    using Clock = std::chrono::steady_clock;

public:
    explicit Suite(Options const& options)
        : options_(options),
          queue_(options.blocking ? ferry::Queue<Acc>{ferry::Device<Acc>{}, ferry::blocking} : ferry::Queue<Acc>{}) {
        std::printf("%-38s %9s %9s %9s %8s %8s  %s\n", std::string(Acc::name).c_str(), "ferry us", "plain us",
                    "tuned us", "of plain", "of tuned", "tuned variant");
    }

    /// A size for work that memory bounds: two arrays of so many doubles are beyond the caches.
    Index cells() const { return Hand::cells * options_.grow / options_.shrink; }
    /// A size for work that arithmetic bounds.
    Index work() const { return Hand::work / options_.shrink; }

    /// The side of a square or cube of about `size` elements, as a multiple of 8.
    static Index side(Index size, int rank) {
        return std::max<Index>(2, std::lround(std::pow(static_cast<double>(size), 1.0 / rank) / 8)) * 8;
    }

    /// Whether the row is to run. If so, make its arrays and call `measure`.
    bool row(std::string const& name) {
        name_ = name;
        seed_ = 0; // so that a row has the same data whichever rows ran before it
        return name.find(options_.filter) != std::string::npos;
    }

    template <class T, int Rank>
    ferry::Array<T const, Rank, Acc> input(Vec<Rank> const& extent) {
        using Scalar = typename ScalarOf<T>::Type;
        auto const array = allocate<T>(extent);
        Hand::generate(reinterpret_cast<Scalar*>(array.data()), scalars<T>(extent), Noise<Scalar>{++seed_});
        return array;
    }

    template <int Rank, class F>
    ferry::Array<int const, Rank, Acc> indices(Vec<Rank> const& extent, F f) {
        auto const array = allocate<int>(extent);
        Hand::generate(array.data(), scalars<int>(extent), f);
        return array;
    }

    /// An array that is checked. Each checked run finds the same noise in it.
    template <class T, int Rank>
    ferry::Array<T, Rank, Acc> output(Vec<Rank> const& extent) {
        using Scalar = typename ScalarOf<T>::Type;
        auto const array = allocate<T>(extent);
        int const size = scalars<T>(extent);
        watch(reinterpret_cast<Scalar*>(array.data()), size);
        return array;
    }

    template <class F>
    void measure(F const& launches) {
        compare([&] { launches(WithFerry<Acc>{queue_, trace_}); },
                [&](int variant) { launches(WithoutFerry<Acc>{variant, trace_, own_.get()}); });
    }

    /// Prints the summary, and says whether all results agreed.
    bool finish(char const* set) const {
        for (int tuned = 0; tuned < 2 && !results_.empty(); ++tuned) {
            double logs = 0;
            Result const* worst = results_.data();
            for (Result const& result : results_) {
                logs += std::log(result.ratios[tuned]);
                worst = result.ratios[tuned] < worst->ratios[tuned] ? &result : worst;
            }
            std::printf("%s, %s, of %s: geometric mean %.2f over %zu rows, worst %.2f (%s)\n", set,
                        std::string(Acc::name).c_str(), tuned != 0 ? "tuned" : "plain",
                        std::exp(logs / static_cast<double>(results_.size())), results_.size(), worst->ratios[tuned],
                        worst->name.c_str());
        }
        return right_;
    }

private:
    static constexpr int byFerry = -1; // in place of a variant
    static constexpr int warmUps = 30;
    static constexpr int rounds = 9;

    struct Output {
        std::function<void()> reset;
        std::function<void()> remember;
        std::function<bool()> isAsRemembered;
    };

    struct Result {
        std::string name;
        double ratios[2]; // of plain, and of tuned
    };

    template <class T, int Rank>
    static int scalars(Vec<Rank> const& extent) {
        // NOLINTNEXTLINE(bugprone-sizeof-expression)
        return static_cast<int>(extent.product() * sizeof(T) / sizeof(typename ScalarOf<T>::Type));
    }

    template <class T, int Rank>
    ferry::Array<T, Rank, Acc> allocate(Vec<Rank> const& extent) const {
        return ferry::allocate<T>(queue_.device(), extent);
    }

    template <class T>
    void watch(T* data, int size) {
        auto const expected = allocate<T>(Vec{size});
        outputs_.push_back({[=, seed = ++seed_] { Hand::generate(data, size, Noise<T>{seed}); },
                            [=] { Hand::generate(expected.data(), size, CopyOf<T>{data}); },
                            [=] { return Hand::same(data, expected.data(), size); }});
    }

    void compare(std::function<void()> const& withFerry, std::function<void(int)> const& byHand) {
        auto const microseconds = [&](int who, int count) {
            auto const start = Clock::now();
            for (int i = 0; i < count; ++i) {
                who == byFerry ? withFerry() : byHand(who);
            }
            who == byFerry ? queue_.wait() : Hand::wait();
            return std::chrono::duration<double, std::micro>(Clock::now() - start).count() / count;
        };
        auto const runAfresh = [&](int who) {
            for (Output const& out : outputs_) {
                out.reset();
            }
            trace_.result.clear();
            microseconds(who, 1);
        };
        trace_ = {};
        runAfresh(0);
        std::vector<double> const expected = trace_.result;
        for (Output const& out : outputs_) {
            out.remember();
        }
        auto const agrees = [&](int who) {
            runAfresh(who);
            return std::ranges::equal(trace_.result, expected, agree<double>) &&
                   std::ranges::all_of(outputs_, [](Output const& out) { return out.isAsRemembered(); });
        };
        bool ferryAgrees = agrees(byFerry);

        std::vector<std::string> const variants = Hand::variants(trace_.rank, trace_.rank == 0);
        int const count = static_cast<int>(variants.size());
        own_ = options_.ownMemory ? std::make_unique<OwnMemory>() : nullptr;
        double fastest = 1e30;
        for (int who = byFerry; who < count; ++who) {
            fastest = std::min(fastest, microseconds(who, warmUps));
        }
        int const batch = std::clamp(static_cast<int>(1500 / fastest), 1, 50);
        std::vector<std::vector<double>> times(count + 1);
        for (int round = 0; round < rounds; ++round) {
            if (own_) {
                own_->refresh();
            }
            for (int turn = 0; turn <= count; ++turn) {
                int const who = (round % 2 == 0 ? turn : count - turn) - 1;
                if (batch > 1 || who <= 0) { // wakes this contender's threads, and lets those of the last fall asleep
                    microseconds(who, 1);
                }
                times[who + 1].push_back(microseconds(who, batch));
            }
        }
        own_ = nullptr;
        std::vector<double> medians;
        for (std::vector<double>& samples : times) {
            std::ranges::sort(samples);
            medians.push_back(samples[rounds / 2]);
        }
        auto const best = static_cast<int>(std::min_element(medians.begin() + 1, medians.end()) - medians.begin());
        ferryAgrees = agrees(byFerry) && ferryAgrees;
        bool const tunedAgrees = agrees(best - 1);

        right_ = right_ && ferryAgrees && tunedAgrees;
        results_.push_back({name_, {medians[1] / medians[0], medians[best] / medians[0]}});
        std::printf("%-38s %9.1f %9.1f %9.1f %8.2f %8.2f  %s%s%s\n", name_.c_str(), medians[0], medians[1],
                    medians[best], results_.back().ratios[0], results_.back().ratios[1], variants[best - 1].c_str(),
                    ferryAgrees ? "" : "  FERRY DIFFERS", tunedAgrees ? "" : "  TUNED DIFFERS");
        std::fflush(stdout);
        outputs_.clear();
    }

    Options options_;
    ferry::Queue<Acc> queue_;
    std::string name_;
    unsigned seed_ = 0;
    Trace trace_;
    std::unique_ptr<OwnMemory> own_;
    std::vector<Output> outputs_;
    std::vector<Result> results_;
    bool right_ = true;
};

template <class Acc, class Rows>
bool runOn(char const* set, Options const& options, Rows const& rows) {
    if (!options.accelerator.empty() && options.accelerator != Acc::name) {
        return true;
    }
    Suite<Acc> suite(options);
    rows(suite);
    return suite.finish(set);
}

/// The program of one set: calls `rows(suite)` for each accelerator.
template <class Rows>
int run(char const* set, int argc, char** argv, Rows const& rows) try {
    Options options;
    for (int i = 1; i < argc; ++i) {
        std::string const option = argv[i];
        if (option == "--filter" && i + 1 < argc) {
            options.filter = argv[++i];
        } else if (option == "--accelerator" && i + 1 < argc) {
            options.accelerator = argv[++i];
        } else if (option == "--small") {
            options.shrink = 200;
        } else if (option == "--blocking") {
            options.blocking = true;
#ifndef __CUDACC__
        } else if (option == "--own-memory") {
            options.ownMemory = true;
        } else if (option == "--large") {
            options.grow = 6;
#endif
        } else {
            std::fprintf(stderr, "usage: %s [--filter TEXT] [--accelerator NAME] [--small] [--blocking]\n", argv[0]);
            std::fputs("On a CPU, --own-memory times the baselines on arrays that they allocate themselves,\n"
                       "and --large gives the rows that memory bounds six times as many elements.\n",
                       stderr);
            return 2;
        }
    }
#ifdef __CUDACC__
    bool const right = runOn<ferry::Cuda>(set, options, rows);
#else
    bool right = runOn<ferry::OpenMp>(set, options, rows);
#ifdef FERRY_ENABLE_TBB
    right = runOn<ferry::Tbb>(set, options, rows) && right;
#endif
#endif
    return right ? 0 : 1;
} catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

} // namespace apps
