// Which memory MPI is given. Its calls are replaced through its profiling interface, so no GPU-aware library is needed.
#include "support/support.hpp"

#include <ferry/interop/mpi.hpp>

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace test {
namespace {

/// While one exists, messages are noted and not sent, and the library answers as it says.
struct MockMpi {
    static inline std::atomic<MockMpi*> current{nullptr};

    explicit MockMpi(char const* setting) {
        char const* const old = std::getenv("FERRY_MPI_DEVICE_MEMORY");
        before = old != nullptr ? old : "";
        setenv("FERRY_MPI_DEVICE_MEMORY", setting, 1);
        current = this;
    }
    MockMpi(MockMpi const&) = delete;
    MockMpi& operator=(MockMpi const&) = delete;
    ~MockMpi() {
        current = nullptr;
        setenv("FERRY_MPI_DEVICE_MEMORY", before.c_str(), 1);
    }

    std::string before;
    char const* version = "Open MPI v5.0.3, package: mock";
    int supportsCuda = 0;
    std::atomic<void const*> given{nullptr};
};

ACCELERATOR_TEST("MPI is given device memory only where it is certain to take it, or the user says so") {
    if (Acc::usesHostMemory) {
        SKIP("there is no device memory");
    }
    for (std::string const setting : {"", "auto", "staged", "direct"}) {
        for (int const supported : {0, 1}) {
            CAPTURE(setting, supported);
            MockMpi mock(setting.c_str());
            mock.supportsCuda = supported;
            ferry::mpi::Communicator const self{MPI_COMM_SELF};
            ferry::Queue<Acc> const queue;
            auto const values = upload(queue, std::vector{1.0, 2.0});
            auto const wentDirectly = [&] {
                queue.wait();
                void const* const given = mock.given.exchange(nullptr);
                REQUIRE(given != nullptr);
                return given == values.data();
            };
            bool const certain = Acc::name == "cuda" && supported == 1;
            ferry::mpi::send(queue, self, values, 0, 0);
            CHECK(wentDirectly() == (onStreams<Acc> && (setting == "direct" || (setting != "staged" && certain))));

            ferry::mpi::allReduce(queue, self, values, values);
            CHECK_FALSE(wentDirectly());
            queue.native();
            ferry::mpi::send(queue, self, values, 0, 0);
            CHECK_FALSE(wentDirectly());
        }
    }
}

TEST_CASE("the library's answer counts only where it is about the running library") {
    MockMpi mock("auto");
    CHECK_FALSE(ferry::detail::mpiSupports("cuda"));
    mock.supportsCuda = 1;
    CHECK(ferry::detail::mpiSupports("cuda"));
    CHECK_FALSE(ferry::detail::mpiSupports("simulated"));
#ifdef OPEN_MPI
    mock.version = "Open MPI v4.1.6, package: mock";
    CHECK_FALSE(ferry::detail::mpiSupports("cuda"));
#else
    CHECK_FALSE(ferry::detail::mpiSupports("hip"));
#endif
}

TEST_CASE("an unknown FERRY_MPI_DEVICE_MEMORY is an error") {
    MockMpi const mock("yes");
    REQUIRE_REFUSED(ferry::mpi::Communicator{MPI_COMM_SELF}, invalidArgument, "'yes'", "auto, staged or direct");
}

} // namespace
} // namespace test

// NOLINTBEGIN(readability-identifier-naming)
int MPI_Isend(void const* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request* request) {
    if (test::MockMpi* const mock = test::MockMpi::current) {
        mock->given = data;
        return PMPI_Isend(nullptr, 0, type, MPI_PROC_NULL, tag, comm, request);
    }
    return PMPI_Isend(data, count, type, to, tag, comm, request);
}

int MPI_Allreduce(void const* from, void* to, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    if (test::MockMpi* const mock = test::MockMpi::current) {
        mock->given = to;
        return MPI_SUCCESS;
    }
    return PMPI_Allreduce(from, to, count, type, op, comm);
}

#ifdef OPEN_MPI
int MPI_Get_library_version(char* version, int* length) {
    if (test::MockMpi const* const mock = test::MockMpi::current) {
        *length = std::snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "%s", mock->version);
        return MPI_SUCCESS;
    }
    return PMPI_Get_library_version(version, length);
}

int MPIX_Query_cuda_support() {
    test::MockMpi const* const mock = test::MockMpi::current;
    return mock != nullptr ? mock->supportsCuda : 0;
}
#elif defined(MPIX_GPU_SUPPORT_CUDA)
int MPIX_GPU_query_support(int kind, int* supported) {
    if (test::MockMpi const* const mock = test::MockMpi::current) {
        *supported = kind == MPIX_GPU_SUPPORT_CUDA ? mock->supportsCuda : 0;
        return MPI_SUCCESS;
    }
    return PMPIX_GPU_query_support(kind, supported);
}
#endif
// NOLINTEND(readability-identifier-naming)
