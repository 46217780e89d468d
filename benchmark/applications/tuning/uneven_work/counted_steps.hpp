// Kernels whose positions differ in work, by a count of steps that is known before their loop.
#pragma once

#include "../common.hpp"

namespace apps::tuning::uneven_work::counted_steps {

/// Grows the crack at each rivet of a fleet of aircraft by Paris's law, over the flights since its last inspection.
template <class M>
struct GrowCrack {
    Out<M, double> grown;
    In<M, double> crack, concentration, ligament;
    In<M, int> flights;
    In<M, float> stressRange;

    FERRY_FN void operator()(Int<M> rivet) const {
        constexpr double paris = 2e-5, threshold = 2.2;
        double const width = 10 * ligament(rivet);
        double a = crack(rivet);
        for (int flight = 0; flight < flights(rivet); ++flight) {
            double const intensity = concentration(rivet) * stressRange(flight) *
                                     math::sqrt(math::pi<double> * a / (1 - 0.5 * a * a / (width * width)));
            double const excess = math::max(intensity - threshold, 0.0);
            a = math::min(a + paris * excess * excess * excess, width);
        }
        grown(rivet) = a;
    }
};

/// The 300 rivets of a panel are inspected together. Most panels were seen lately, and a few long ago.
struct Flights {
    static constexpr int most = 256;

    FERRY_FN int operator()(int rivet) const {
        unsigned const bits = hash(rivet / 300);
        return 1 + static_cast<int>((bits % most) >> ((bits >> 16U) % 6));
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

/// Burns fuel in as many substeps as each cell needs.
template <class M>
struct Burn {
    Out<M, float, 2> heated;
    In<M, float, 2> temperature;
    In<M, float, 2> fuel;
    In<M, int, 2> substeps;

    FERRY_FN void operator()(Int<M> i, Int<M> j) const {
        int const count = substeps(i, j);
        float const dt = 0.5F / static_cast<float>(count);
        float t = temperature(i, j);
        float left = fuel(i, j);
        for (int step = 0; step < count; ++step) {
            float const burnt = dt * left * ferry::math::exp(-2 / t);
            left -= burnt;
            t += 3 * burnt;
        }
        heated(i, j) = t;
    }
};

/// 2 substeps, but up to 60 in a ring of flame that lies off the centre.
struct Flame {
    int side;

    FERRY_FN int operator()(int cell) const {
        int const y = cell / side * 256 / side - 96;
        int const x = cell % side * 256 / side - 112;
        int const distance = ferry::math::abs(x * x + y * y - 70 * 70) / 32;
        return ferry::math::max(2, 60 - distance);
    }
};

/// The share of its calls that each call centre answers in time in each quarter of an hour, by Erlang's C formula.
template <class M>
struct ServiceLevel {
    Out<M, double, 2> answered;
    In<M, int, 2> agents;
    In<M, double, 2> demand;
    In<M, double> callMinutes;

    FERRY_FN void operator()(Int<M> centre, Int<M> quarter) const {
        constexpr double targetMinutes = 1.0 / 3;
        int const staff = agents(centre, quarter);
        double const load = 0.3 * staff * (1 + demand(centre, quarter));
        double blocked = 1;
        for (int k = 1; k <= staff; ++k) {
            blocked = load * blocked / (k + load * blocked);
        }
        double const waiting = staff * blocked / (staff - load * (1 - blocked));
        answered(centre, quarter) = 1 - waiting * math::exp((load - staff) * targetMinutes / callMinutes(centre));
    }
};

/// Every centre has 2 agents at midnight, and from 6 to 130 at noon.
struct Roster {
    static constexpr int quarters = 96;

    FERRY_FN int operator()(int i) const {
        int const size = 4 << (hash(i / quarters) % 6), quarter = i % quarters;
        return 2 + size * math::min(quarter, quarters - quarter) / (quarters / 2);
    }
};

template <class Acc>
void rows(Suite<Acc>& s) {
    if (s.row("uneven work: fatigue cracks, captured")) {
        Vec const n{s.work() / 150};
        auto const grown = s.template output<double>(n);
        auto const column = [&] { return s.template input<double>(n); };
        auto const a = column(), kt = column(), width = column();
        auto const flights = s.indices(n, Flights{});
        auto const stress = s.template input<float>(Vec{Flights::most});
        s.measure([&](auto const& on) { each<GrowCrack>(on, inside(n), grown, a, kt, width, flights, stress); });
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
    if (s.row("uneven work: a flame, captured")) {
        auto const n = static_cast<int>(s.side(s.work() / 32, 2));
        auto const heated = s.template output<float>(Vec{n, n});
        auto const temperature = s.template input<float>(heated.extent());
        auto const fuel = s.template input<float>(heated.extent());
        auto const substeps = s.indices(heated.extent(), Flame{n});
        s.measure([&](auto const& on) { each<Burn>(on, inside(Vec{n, n}), heated, temperature, fuel, substeps); });
    }
    if (s.row("uneven work: call centres, captured")) {
        Vec const box{s.work() / 40 / Roster::quarters, Roster::quarters};
        auto const answered = s.template output<double>(box);
        auto const agents = s.indices(box, Roster{});
        auto const demand = s.template input<double>(box);
        auto const minutes = s.template input<double>(Vec{box[0]});
        s.measure([&](auto const& on) { each<ServiceLevel>(on, inside(box), answered, agents, demand, minutes); });
    }
}

} // namespace apps::tuning::uneven_work::counted_steps
