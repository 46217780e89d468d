// Kernels of the kinds that applications have: the set that ferry is tuned on.
#include "tuning/air_and_sequences.hpp"
#include "tuning/coordinates_and_norms.hpp"
#include "tuning/earth_and_signals.hpp"
#include "tuning/edges_and_walls.hpp"
#include "tuning/gas_and_particles.hpp"
#include "tuning/grain_and_machines.hpp"
#include "tuning/ice_and_chemistry.hpp"
#include "tuning/lenses_and_floods.hpp"
#include "tuning/limiters_and_phases.hpp"
#include "tuning/money_and_medicine.hpp"
#include "tuning/radar_and_shrubs.hpp"
#include "tuning/sand_and_radio.hpp"
#include "tuning/snow_and_sugar.hpp"
#include "tuning/solids_and_fields.hpp"
#include "tuning/tables_and_moments.hpp"
#include "tuning/trade_and_magnets.hpp"
#include "tuning/transport_and_learning.hpp"
#include "tuning/waves_and_images.hpp"

int main(int argc, char** argv) {
    return apps::run("tuning", argc, argv, [](auto& suite) {
        apps::gas::rows(suite);
        apps::waves::rows(suite);
        apps::solids::rows(suite);
        apps::transport::rows(suite);
        apps::air::rows(suite);
        apps::ice::rows(suite);
        apps::money::rows(suite);
        apps::earth::rows(suite);
        apps::sand::rows(suite);
        apps::trade::rows(suite);
        apps::grain::rows(suite);
        apps::snow::rows(suite);
        apps::lenses::rows(suite);
        apps::radar::rows(suite);
        apps::walls::rows(suite);
        apps::coordinates::rows(suite);
        apps::limiters::rows(suite);
        apps::tables::rows(suite);
    });
}
