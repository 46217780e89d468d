// Whether MPI is given device memory, or a copy of it on the host. A library that is given what it cannot read crashes.
#pragma once

#include <ferry/contract/driver.hpp>

#include <mpi.h>

#include <cstdlib>
#include <string_view>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace ferry::inline FERRY_DETAIL_ABI::detail {

enum class MpiPath { automatic, staged, direct };

inline MpiPath chosenMpiPath() {
    char const* const setting = std::getenv("FERRY_MPI_DEVICE_MEMORY"); // NOLINT(concurrency-mt-unsafe)
    std::string_view const text = setting == nullptr || *setting == '\0' ? "auto" : setting;
    if (text != "auto" && text != "staged" && text != "direct") {
        fail(ErrorCode::invalidArgument, "FERRY_MPI_DEVICE_MEMORY is '%s', and must be auto, staged or direct",
             setting);
    }
    return text == "auto" ? MpiPath::automatic : text == "staged" ? MpiPath::staged : MpiPath::direct;
}

/// Before version 5, Open MPI answers how it was built, and not what it does now. The library is asked and not the
/// header, since a program that was built with either version runs with the other.
inline bool openMpiAnswersTruly() {
    constexpr std::string_view prefix = "Open MPI v";
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = {};
    int length = 0;
    return MPI_Get_library_version(version, &length) == MPI_SUCCESS && std::string_view(version).starts_with(prefix) &&
           std::strtol(version + prefix.size(), nullptr, 10) >= 5;
}

/// Whether the running library is certain to take the device memory of `accelerator`.
inline bool mpiSupports([[maybe_unused]] std::string_view accelerator) {
#ifdef OMPI_HAVE_MPI_EXT_CUDA
    if (accelerator == "cuda") {
        return openMpiAnswersTruly() && MPIX_Query_cuda_support() == 1;
    }
#endif
#ifdef OMPI_HAVE_MPI_EXT_ROCM
    if (accelerator == "hip") {
        return openMpiAnswersTruly() && MPIX_Query_rocm_support() == 1;
    }
#endif
#ifdef CRAY_MPICH_VERSION                                                 // whose support is off without this
    char const* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED"); // NOLINT(concurrency-mt-unsafe)
    if (enabled == nullptr || *enabled != '1') {
        return false;
    }
#endif
    [[maybe_unused]] int supported = 0;
#ifdef MPIX_GPU_SUPPORT_CUDA
    if (accelerator == "cuda") {
        return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &supported) == MPI_SUCCESS && supported != 0;
    }
#endif
#ifdef MPIX_GPU_SUPPORT_HIP
    if (accelerator == "hip") {
        return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &supported) == MPI_SUCCESS && supported != 0;
    }
#endif
    return false;
}

inline bool mpiTakes(MpiPath path, backend::Driver const& driver) {
    return driver.hasStreams() &&
           (path == MpiPath::direct || (path == MpiPath::automatic && mpiSupports(driver.accelerator())));
}

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
