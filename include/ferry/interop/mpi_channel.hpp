// Messages of any size on a private communicator, free of queues and element types.
#pragma once

#include <ferry/interop/mpi_staging.hpp>
#include <ferry/runtime/marker.hpp>

#include <mpi.h>

#include <memory>

namespace ferry::inline FERRY_DETAIL_ABI::detail {

inline void checkMpi(int status, char const* call) {
    if (status != MPI_SUCCESS) {
        char text[MPI_MAX_ERROR_STRING] = {};
        int length = 0;
        MPI_Error_string(status, text, &length);
        fail(ErrorCode::communication, "%s failed: %s", call, text);
    }
}

/// A count and a type that describe any number of bytes, although MPI counts are ints.
class MpiBytes {
public:
    explicit MpiBytes(Index bytes) : count(static_cast<int>(bytes)) {
        constexpr Index block = Index{1} << 30;
        if (bytes > block) {
            MPI_Datatype parts[] = {MPI_DATATYPE_NULL, MPI_BYTE};
            int const lengths[] = {static_cast<int>(bytes / block), static_cast<int>(bytes % block)};
            MPI_Aint const offsets[] = {0, bytes - bytes % block};
            checkMpi(MPI_Type_contiguous(block, MPI_BYTE, &parts[0]), "MPI_Type_contiguous");
            checkMpi(MPI_Type_create_struct(2, lengths, offsets, parts, &type), "MPI_Type_create_struct");
            MPI_Type_free(&parts[0]);
            checkMpi(MPI_Type_commit(&type), "MPI_Type_commit");
            count = 1;
        }
    }
    MpiBytes(MpiBytes const&) = delete;
    MpiBytes& operator=(MpiBytes const&) = delete;
    ~MpiBytes() {
        if (type != MPI_BYTE) {
            MPI_Type_free(&type);
        }
    }

    int count;
    MPI_Datatype type = MPI_BYTE;
};

class MpiChannel final : public Counted {
public:
    explicit MpiChannel(MPI_Comm parent) {
        int flag = 0;
        MPI_Initialized(&flag);
        if (flag == 0 || finalised()) {
            fail(ErrorCode::communication,
                 "Communicator: MPI is not running; call MPI_Init_thread with MPI_THREAD_MULTIPLE first");
        }
        if (MPI_Query_thread(&flag); flag < MPI_THREAD_MULTIPLE) {
            fail(ErrorCode::communication,
                 "Communicator: the thread level is %d, and queues send from their own threads; call MPI_Init_thread "
                 "with MPI_THREAD_MULTIPLE (%d)",
                 flag, MPI_THREAD_MULTIPLE);
        }
        if (parent == MPI_COMM_NULL) {
            fail(ErrorCode::invalidArgument, "Communicator: the communicator is MPI_COMM_NULL");
        }
        checkMpi(MPI_Comm_dup(parent, &comm), "MPI_Comm_dup");
        MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
        MPI_Comm node = MPI_COMM_NULL;
        checkMpi(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node), "MPI_Comm_split_type");
        MPI_Comm_rank(node, &localRank);
        MPI_Comm_free(&node);
        int* bound = nullptr;
        MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &flag);
        maxTag = flag != 0 ? *bound : 32767;
    }

    ~MpiChannel() override {
        if (!finalised()) {
            MPI_Comm_free(&comm);
        }
    }

    void requirePeer(char const* call, int peer, int tag) const {
        if ((peer != MPI_PROC_NULL && (peer < 0 || peer >= size)) || tag < 0 || tag > maxTag) {
            fail(ErrorCode::invalidArgument,
                 "%s: the rank is %d and must be 0 to %d or MPI_PROC_NULL; the tag is %d and must be 0 to %d", call,
                 peer, size - 1, tag, maxTag);
        }
    }

    /// Sends `out` and receives `in`, both contiguous. A message of another size is taken and dropped, so that `in`
    /// is untouched and later messages still match.
    void exchange(char const* call, Box const& in, int from, Box const& out, int to, int tag) const {
        MPI_Request sending = MPI_REQUEST_NULL;
        MpiBytes const sent(out.rowBytes);
        checkMpi(MPI_Isend(out.data, sent.count, sent.type, to, tag, comm, &sending), "MPI_Isend");
        MPI_Count arrived = in.rowBytes;
        int status = MPI_SUCCESS;
        if (from != MPI_PROC_NULL) {
            MPI_Message message = MPI_MESSAGE_NULL;
            MPI_Status probed;
            status = MPI_Mprobe(from, tag, comm, &message, &probed);
            if (status == MPI_SUCCESS) {
                MPI_Get_elements_x(&probed, MPI_BYTE, &arrived);
                std::unique_ptr<std::byte[]> const dropped(
                    arrived != in.rowBytes ? new std::byte[static_cast<std::size_t>(arrived)] : nullptr);
                MpiBytes const received(arrived);
                status = MPI_Mrecv(dropped ? dropped.get() : in.data, received.count, received.type, &message,
                                   MPI_STATUS_IGNORE);
            }
        }
        checkMpi(MPI_Wait(&sending, MPI_STATUS_IGNORE), "sending");
        checkMpi(status, "receiving");
        if (arrived != in.rowBytes) {
            fail(ErrorCode::communication,
                 "%s: the message from rank %d with tag %d has the wrong size: %lld bytes, for a destination of %lld",
                 call, from, tag, static_cast<long long>(arrived), static_cast<long long>(in.rowBytes));
        }
    }

    void allReduce(Box const& in, Box const& out, MPI_Datatype type, Index elementBytes, MPI_Op op) const {
        std::int64_t sizes[] = {out.rowBytes, -out.rowBytes};
        checkMpi(MPI_Allreduce(MPI_IN_PLACE, sizes, 2, MPI_INT64_T, MPI_MAX, comm), "MPI_Allreduce");
        if (sizes[0] != -sizes[1]) {
            fail(ErrorCode::communication,
                 "allReduce: some rank has the wrong size: they range from %lld to %lld bytes",
                 static_cast<long long>(-sizes[1]), static_cast<long long>(sizes[0]));
        }
        constexpr Index piece = Index{1} << 30;
        for (Index at = 0; at < out.rowBytes; at += piece) {
            checkMpi(MPI_Allreduce(in.data == out.data ? MPI_IN_PLACE : out.data + at, in.data + at,
                                   static_cast<int>(lesser(piece, out.rowBytes - at) / elementBytes), type, op, comm),
                     "MPI_Allreduce");
        }
    }

    MPI_Comm comm = MPI_COMM_NULL;
    int rank = 0;
    int size = 0;
    int localRank = 0;
    int maxTag = 0;
    MpiPath const path = chosenMpiPath();

    // For CollectiveOrder.
    Mutex collectiveMutex{locks::turns};
    Ref<Marker> lastCollective;

private:
    static bool finalised() {
        int flag = 0;
        MPI_Finalized(&flag);
        return flag != 0;
    }
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail
