// The version of ferry, and the inline namespace that keeps two versions apart in one process.
#pragma once

/// The first part of the version.
#define FERRY_VERSION_MAJOR 0
/// The second part of the version.
#define FERRY_VERSION_MINOR 2
/// The third part of the version.
#define FERRY_VERSION_PATCH 0

/// The version as one number, for `#if`: 1.2.3 is 10203.
#define FERRY_VERSION (FERRY_VERSION_MAJOR * 10000 + FERRY_VERSION_MINOR * 100 + FERRY_VERSION_PATCH)

// As in v1_2_3. The patch number is part of it, since in a library of headers any mend may change a layout.
#define FERRY_DETAIL_ABI FERRY_DETAIL_ABI_OF(FERRY_VERSION_MAJOR, FERRY_VERSION_MINOR, FERRY_VERSION_PATCH)
#define FERRY_DETAIL_ABI_OF(x, y, z) FERRY_DETAIL_ABI_JOINED(x, y, z)
#define FERRY_DETAIL_ABI_JOINED(x, y, z) v##x##_##y##_##z

#define FERRY_DETAIL_ABI_TEXT FERRY_DETAIL_TEXT_OF(FERRY_DETAIL_ABI)
#define FERRY_DETAIL_TEXT_OF(x) FERRY_DETAIL_QUOTED(x)
#define FERRY_DETAIL_QUOTED(x) #x
