// Counter-based random numbers: the same bits on every back end, and no state to store.
#pragma once

#include <ferry/kernel/math.hpp>

#include <cstdint>

namespace ferry::inline FERRY_DETAIL_ABI {

/// Philox4x32-10 (Salmon et al., SC 2011). Each pair of seed and stream gives its own sequence of 2^66 words.
class Philox {
public:
    /// Four words: a counter, or what it is turned into.
    struct Words {
        std::uint32_t word[4]; ///< Lowest first.
    };

    /// The bijection itself. The low half of `key` is its first word.
    FERRY_FN static constexpr Words generate(Words counter, std::uint64_t key) {
        auto low = static_cast<std::uint32_t>(key);
        auto high = static_cast<std::uint32_t>(key >> 32U);
        for (int round = 0; round < 10; ++round) {
            std::uint64_t const a = std::uint64_t{0xD2511F53U} * counter.word[0];
            std::uint64_t const b = std::uint64_t{0xCD9E8D57U} * counter.word[2];
            counter = {{static_cast<std::uint32_t>(b >> 32U) ^ counter.word[1] ^ low, static_cast<std::uint32_t>(b),
                        static_cast<std::uint32_t>(a >> 32U) ^ counter.word[3] ^ high, static_cast<std::uint32_t>(a)}};
            low += 0x9E3779B9U;
            high += 0xBB67AE85U;
        }
        return counter;
    }

    /// The sequence `stream` of `seed`, from its `start`th group of four words on. A position makes a good stream.
    /// A seed or a start with a fraction fails like an assertion.
    template <std::convertible_to<std::uint64_t> Seed = std::uint64_t, std::integral I = std::uint64_t,
              std::convertible_to<std::uint64_t> Start = std::uint64_t>
    FERRY_FN constexpr explicit Philox(Seed seed, I stream = 0, Start start = 0)
        : seed_(detail::exactly<std::uint64_t>(seed, "Philox")), stream_(static_cast<std::uint64_t>(stream)),
          next_(detail::exactly<std::uint64_t>(start, "Philox")) {}

    /// The next 32 bits.
    FERRY_FN constexpr std::uint32_t bits() {
        if (left_ == 0) {
            words_ = generate({{static_cast<std::uint32_t>(next_), static_cast<std::uint32_t>(next_ >> 32U),
                                static_cast<std::uint32_t>(stream_), static_cast<std::uint32_t>(stream_ >> 32U)}},
                              seed_);
            ++next_;
            left_ = 4;
        }
        --left_;
        std::uint32_t const result = words_.word[0];
        words_ = {{words_.word[1], words_.word[2], words_.word[3], 0}}; // shifting keeps them in registers
        return result;
    }

    /// Uniform from 0 up to but not including 1, with the same bits everywhere. A float takes one word, a double two.
    template <std::floating_point T = double>
    FERRY_FN constexpr T uniform() {
        if constexpr (std::same_as<T, float>) {
            return static_cast<float>(bits() >> 8U) * 0x1p-24F;
        } else {
            std::uint64_t const high = bits();
            return static_cast<T>((high << 32U | bits()) >> 11U) * 0x1p-53;
        }
    }

    /// Standard normal, from two uniforms. Its last bits are those of the back end's `log` and `cos`.
    template <std::floating_point T = double>
    FERRY_FN T normal() {
        T const radius = math::sqrt(-2 * math::log(1 - uniform<T>()));
        return radius * math::cos(2 * math::pi<T> * uniform<T>());
    }

private:
    std::uint64_t seed_;
    std::uint64_t stream_;
    std::uint64_t next_;
    Words words_{};
    int left_ = 0;
};

} // namespace ferry::inline FERRY_DETAIL_ABI
