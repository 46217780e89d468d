// Kernels of the kinds that applications have: the set that ferry is tuned on.
#include "tuning/arrays_of_structs/in_place.hpp"
#include "tuning/arrays_of_structs/with_struct_inputs.hpp"
#include "tuning/boundaries/clamping.hpp"
#include "tuning/boundaries/wrapping.hpp"
#include "tuning/bytes.hpp"
#include "tuning/components_first.hpp"
#include "tuning/conditions.hpp"
#include "tuning/coordinates.hpp"
#include "tuning/gathers.hpp"
#include "tuning/inner_loops/recurrences.hpp"
#include "tuning/inner_loops/searches.hpp"
#include "tuning/inner_loops/solvers.hpp"
#include "tuning/inner_loops/sums.hpp"
#include "tuning/lattice_boltzmann/d2q7_and_d2q21.hpp"
#include "tuning/lattice_boltzmann/d2q9.hpp"
#include "tuning/lattice_boltzmann/three_dimensions.hpp"
#include "tuning/reductions/merges_of_structs.hpp"
#include "tuning/reductions/norms.hpp"
#include "tuning/reductions/sums_of_numbers.hpp"
#include "tuning/reductions/sums_of_structs.hpp"
#include "tuning/short_rows/rank_4_from_12.hpp"
#include "tuning/short_rows/rank_4_up_to_11.hpp"
#include "tuning/short_rows/rank_5_from_7.hpp"
#include "tuning/short_rows/rank_5_up_to_6.hpp"
#include "tuning/sparse_rows/graphs.hpp"
#include "tuning/sparse_rows/matrices_and_meshes.hpp"
#include "tuning/stencils/high_order_rank_2.hpp"
#include "tuning/stencils/high_order_rank_3.hpp"
#include "tuning/stencils/low_order_rank_2.hpp"
#include "tuning/stencils/low_order_rank_3.hpp"
#include "tuning/streaming.hpp"
#include "tuning/table_look_ups.hpp"
#include "tuning/time_steps/air_pollution.hpp"
#include "tuning/time_steps/avalanche.hpp"
#include "tuning/time_steps/dunes.hpp"
#include "tuning/time_steps/gas_dynamics.hpp"
#include "tuning/time_steps/grain_silo.hpp"
#include "tuning/time_steps/incompressible_flow.hpp"
#include "tuning/time_steps/maxwell.hpp"
#include "tuning/time_steps/plankton.hpp"
#include "tuning/time_steps/sea_ice.hpp"
#include "tuning/time_steps/shallow_water.hpp"
#include "tuning/time_steps/shrubs.hpp"
#include "tuning/time_steps/solar_cell.hpp"
#include "tuning/time_steps/superconductor.hpp"
#include "tuning/time_steps/tumour.hpp"
#include "tuning/uneven_work/counted_steps.hpp"
#include "tuning/uneven_work/lists.hpp"
#include "tuning/uneven_work/until_done.hpp"

int main(int argc, char** argv) {
    using namespace apps::tuning;
    return apps::run("tuning", argc, argv, [](auto& suite) {
        arrays_of_structs::in_place::rows(suite);
        arrays_of_structs::with_struct_inputs::rows(suite);
        boundaries::clamping::rows(suite);
        boundaries::wrapping::rows(suite);
        bytes::rows(suite);
        components_first::rows(suite);
        conditions::rows(suite);
        coordinates::rows(suite);
        gathers::rows(suite);
        inner_loops::recurrences::rows(suite);
        inner_loops::searches::rows(suite);
        inner_loops::solvers::rows(suite);
        inner_loops::sums::rows(suite);
        lattice_boltzmann::d2q7_and_d2q21::rows(suite);
        lattice_boltzmann::d2q9::rows(suite);
        lattice_boltzmann::three_dimensions::rows(suite);
        reductions::merges_of_structs::rows(suite);
        reductions::norms::rows(suite);
        reductions::sums_of_numbers::rows(suite);
        reductions::sums_of_structs::rows(suite);
        short_rows::rank_4_from_12::rows(suite);
        short_rows::rank_4_up_to_11::rows(suite);
        short_rows::rank_5_from_7::rows(suite);
        short_rows::rank_5_up_to_6::rows(suite);
        sparse_rows::graphs::rows(suite);
        sparse_rows::matrices_and_meshes::rows(suite);
        stencils::high_order_rank_2::rows(suite);
        stencils::high_order_rank_3::rows(suite);
        stencils::low_order_rank_2::rows(suite);
        stencils::low_order_rank_3::rows(suite);
        streaming::rows(suite);
        table_look_ups::rows(suite);
        time_steps::air_pollution::rows(suite);
        time_steps::avalanche::rows(suite);
        time_steps::dunes::rows(suite);
        time_steps::gas_dynamics::rows(suite);
        time_steps::grain_silo::rows(suite);
        time_steps::incompressible_flow::rows(suite);
        time_steps::maxwell::rows(suite);
        time_steps::plankton::rows(suite);
        time_steps::sea_ice::rows(suite);
        time_steps::shallow_water::rows(suite);
        time_steps::shrubs::rows(suite);
        time_steps::solar_cell::rows(suite);
        time_steps::superconductor::rows(suite);
        time_steps::tumour::rows(suite);
        uneven_work::counted_steps::rows(suite);
        uneven_work::lists::rows(suite);
        uneven_work::until_done::rows(suite);
    });
}
