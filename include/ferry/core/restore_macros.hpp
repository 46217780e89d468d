// Brings back the macros that the matching hide_macros.hpp set aside.
#ifdef FERRY_DETAIL_HIDING
FERRY_DETAIL_FOREIGN_MACROS(FERRY_DETAIL_POP_MACRO)
#endif
