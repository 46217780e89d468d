// Graphs of the driver's own.
#pragma once

#include <ferry/core/config.hpp>

#if FERRY_DETAIL_GPU_HOST
#include <ferry/backend/gpu/destroy.hpp>
#include <ferry/contract/capture.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR {

class GpuGraph final : public NativeGraph {
public:
    /// Ends the capture of `stream`.
    FERRY_DETAIL_OUTLINE GpuGraph(Opening const& opening, RawStream stream) : opening_(opening) {
        OutsideCapture const scope(opening.device);
        FERRY_DETAIL_API(Graph_t) graph = nullptr;
        FERRY_DETAIL_CALL(StreamEndCapture, stream, &graph);
        Status const status = FERRY_DETAIL_API(GraphInstantiateWithFlags)(&executable_, graph, 0);
        succeeded(FERRY_DETAIL_API(GraphDestroy)(graph));
        check(status, "GraphInstantiate");
    }

    // The runtime lets launches in flight finish.
    ~GpuGraph() override {
        destroyUnlessHeld(opening_, executable_, [](void* graph) {
            return FERRY_DETAIL_API(GraphExecDestroy)(static_cast<FERRY_DETAIL_API(GraphExec_t)>(graph));
        });
    }

    void launch(Stream& stream) const override {
        opening_.require();
        OnDevice const scope(opening_.device);
        Lock const lock(mutex_); // graphs are not safe to use from two threads
        FERRY_DETAIL_CALL(GraphLaunch, executable_, rawStream(stream));
    }

private:
    Opening const& opening_;
    FERRY_DETAIL_API(GraphExec_t) executable_ = nullptr;
    mutable Mutex mutex_{locks::driverObject};
};

} // namespace ferry::inline FERRY_DETAIL_ABI::detail::FERRY_DETAIL_VENDOR
FERRY_DETAIL_END_BOOKKEEPING
#endif
