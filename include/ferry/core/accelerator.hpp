// An earlier path of the header, which programs may use.
#pragma once

#include <ferry/contract/accelerator.hpp>
