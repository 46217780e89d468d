// The kernels of a step of sea ice, which the wind drives through a channel. The outermost cells hold boundary values.
#pragma once

#include "../common.hpp"

#include <string>

namespace apps::tuning::time_steps::sea_ice {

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
void rows(Suite<Acc>& s) {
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

} // namespace apps::tuning::time_steps::sea_ice
