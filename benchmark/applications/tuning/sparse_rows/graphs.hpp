// Kernels over sparse rows that hold the links of a graph or a network.
#pragma once

#include "../common.hpp"

namespace apps::tuning::sparse_rows::graphs {

template <class M>
struct PageRank {
    Out<M, float> next;
    In<M, int> starts;
    In<M, int> sources;
    In<M, float> shares;

    FERRY_FN void operator()(Int<M> page) const {
        float sum = 0;
        for (Int<M> link = starts(page); link < starts(page + 1); ++link) {
            sum += shares(sources(link));
        }
        next(page) = 0.15F + 0.85F * sum;
    }
};

/// 8 links for each page, but 136 for one in 16.
struct LinkStarts {
    FERRY_FN int operator()(int page) const {
        int const hub = static_cast<int>(hash(page / 16) % 16);
        return 8 * page + 128 * (page / 16 + (page % 16 > hub ? 1 : 0));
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

/// What each parity check of an LDPC code tells its bits, by the scaled min-sum rule.
template <class M>
struct CheckParity {
    FERRY_FN void operator()(Int<M> check, Out<M, float> replies, In<M, int> firstEdge, In<M, int> bits,
                             In<M, float> belief, In<M, float> lastReplies) const {
        Int<M> const begin = firstEdge(check), end = firstEdge(check + 1);
        float least = 1e30F, second = 1e30F;
        bool odd = false;
        for (Int<M> edge = begin; edge < end; ++edge) {
            float const heard = belief(bits(edge)) - lastReplies(edge);
            odd = odd != (heard < 0);
            second = math::min(second, math::max(least, math::abs(heard)));
            least = math::min(least, math::abs(heard));
        }
        for (Int<M> edge = begin; edge < end; ++edge) {
            float const heard = belief(bits(edge)) - lastReplies(edge);
            replies(edge) = (odd != (heard < 0) ? -0.75F : 0.75F) * (math::abs(heard) > least ? least : second);
        }
    }
};

/// From 4 to 16 bits.
struct FirstEdge {
    FERRY_FN int operator()(int check) const { return 10 * check + static_cast<int>(hash(check) % 7); }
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

/// How well each document answers a query that has a weight for each word, by the BM25 formula.
template <class M>
struct Relevance {
    Out<M, float> score;
    In<M, int> firstWord, words;
    In<M, float> frequency, length, query;

    FERRY_FN void operator()(Int<M> document) const {
        constexpr float k1 = 1.2F, b = 0.75F, meanLength = 1.5F;
        float const saturation = k1 * (1 - b + b * length(document) / meanLength);
        float sum = 0;
        for (Int<M> entry = firstWord(document); entry < firstWord(document + 1); ++entry) {
            sum += query(words(entry)) * frequency(entry) / (frequency(entry) + saturation);
        }
        score(document) = (k1 + 1) * sum;
    }
};

/// From 5 to 35 words.
struct FirstWord {
    FERRY_FN int operator()(int document) const { return 20 * document + static_cast<int>(hash(document) % 16); }
};

/// Words with low numbers are the most common, roughly as Zipf's law has it.
struct Words {
    static constexpr int vocabulary = 1 << 16;

    FERRY_FN int operator()(int entry) const {
        unsigned const bits = hash(entry);
        return static_cast<int>((bits % vocabulary) >> ((bits >> 16U) % 12));
    }
};

/// The chance that each person catches a disease today from one of their contacts.
template <class M>
struct Contagion {
    FERRY_FN void operator()(Int<M> person, Out<M, float> risk, In<M, int> firstContact, In<M, int> contacts,
                             In<M, float> hours, In<M, float> shedding, In<M, float> immunity) const {
        constexpr float perHour = 0.01F;
        float spared = 1;
        for (Int<M> k = firstContact(person); k < firstContact(person + 1); ++k) {
            spared *= 1 - perHour * hours(k) * shedding(contacts(k));
        }
        risk(person) = (1 - spared) / immunity(person);
    }
};

/// From 3 to 37 contacts.
struct FirstContact {
    static constexpr int mean = 20;

    FERRY_FN int operator()(int person) const { return mean * person + static_cast<int>(hash(person) % 18); }
};

/// A round of Zermelo's iteration for the strength of each chess player, with a drawn game as the prior.
template <class M>
struct RatePlayers {
    FERRY_FN void operator()(Int<M> player, Out<M, double> next, In<M, double> strength, In<M, double> points,
                             In<M, int> firstGame, In<M, int> opponents) const {
        double const own = strength(player);
        double sum = 1 / (own + 1);
        for (Int<M> game = firstGame(player); game < firstGame(player + 1); ++game) {
            sum += 1 / (own + strength(opponents(game)));
        }
        next(player) = (points(player) + 0.5) / sum;
    }
};

/// From 2 to 28 games.
struct FirstGame {
    static constexpr int mean = 15;

    FERRY_FN int operator()(int player) const { return mean * player + static_cast<int>(hash(player) % 14); }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("sparse rows with hubs, captured")) {
        auto const n = static_cast<int>(s.cells() / 256 * 16);
        auto const next = s.template output<float>(Vec{n});
        auto const starts = s.indices(Vec{n + 1}, LinkStarts{});
        auto const sources = s.indices(Vec{16 * n}, Nearby{16, 5000, n});
        auto const shares = s.template input<float>(Vec{n});
        s.measure([&](auto const& on) { each<PageRank>(on, inside(Vec{n}), next, starts, sources, shares); });
    }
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
    if (s.row("sparse rows of 4 to 16: LDPC checks")) {
        auto const checks = static_cast<int>(s.cells() / 16);
        auto const replies = s.template output<float>(Vec{10 * (checks + 1)});
        auto const first = s.indices(Vec{checks + 1}, FirstEdge{});
        auto const bits = s.indices(replies.extent(), Nearby{4, 4000, 5 * checks / 2});
        auto const belief = s.template input<float>(Vec{5 * checks / 2});
        auto const last = s.template input<float>(replies.extent());
        s.measure(
            [&](auto const& on) { each<CheckParity>(on, inside(Vec{checks}), replies, first, bits, belief, last); });
    }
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
    if (s.row("sparse rows, 1 to 23: debts, captured")) {
        constexpr int mean = FirstClaim::mean;
        Vec const n{s.cells() / 16}, entries{mean * (n[0] + 1)};
        auto const next = s.template output<double>(n);
        auto const first = s.indices(n + 1, FirstClaim{});
        auto const debtor = s.indices(entries, Nearby{mean, 30000, static_cast<int>(n[0])});
        auto const claim = doubles(s, entries), share = doubles(s, n), cash = doubles(s, n), debts = doubles(s, n);
        s.measure(
            [&](auto const& on) { each<Clearing>(on, inside(n), next, first, debtor, claim, share, cash, debts); });
    }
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
    if (s.row("sparse rows of 5 to 35: BM25, captured")) {
        Index const n = s.cells() / 20;
        auto const score = s.template output<float>(Vec{n});
        auto const first = s.indices(Vec{n + 1}, FirstWord{});
        auto const words = s.indices(Vec{20 * (n + 1)}, Words{});
        auto const column = [&](Index size) { return s.template input<float>(Vec{size}); };
        auto const frequency = column(20 * (n + 1)), length = column(n), query = column(Words::vocabulary);
        s.measure([&](auto const& on) {
            each<Relevance>(on, inside(Vec{n}), score, first, words, frequency, length, query);
        });
    }
    if (s.row("sparse rows of 3 to 37: an epidemic")) {
        constexpr int mean = FirstContact::mean;
        Index const n = s.cells() / mean, entries = mean * (n + 1);
        auto const risk = s.template output<float>(Vec{n});
        auto const first = s.indices(Vec{n + 1}, FirstContact{});
        auto const met = s.indices(Vec{entries}, Nearby{mean, 8000, static_cast<int>(n)});
        auto const hours = floats(s, Vec{entries}), load = floats(s, Vec{n}), immunity = floats(s, Vec{n});
        s.measure(
            [&](auto const& on) { each<Contagion>(on, inside(Vec{n}), risk, first, met, hours, load, immunity); });
    }
    if (s.row("sparse rows of 2 to 28: chess ratings")) {
        Index const n = s.cells() / 12;
        auto const next = s.template output<double>(Vec{n});
        auto const strength = s.template input<double>(Vec{n}), points = s.template input<double>(Vec{n});
        auto const first = s.indices(Vec{n + 1}, FirstGame{});
        auto const opponents =
            s.indices(Vec{FirstGame::mean * (n + 1)}, Nearby{FirstGame::mean, 20'000, static_cast<int>(n)});
        s.measure(
            [&](auto const& on) { each<RatePlayers>(on, inside(Vec{n}), next, strength, points, first, opponents); });
    }
}

} // namespace apps::tuning::sparse_rows::graphs
