// Programs that must not compile. Each is named by a macro, and its comment gives words of its first error.
#include <ferry/algorithm.hpp>

#include <vector>

struct Fill {
    FERRY_FN void operator()(ferry::Index i, ferry::Span<float> values) const { values[i] = 0; }
};

struct NoItems {
    FERRY_FN void operator()(auto const& /*block*/) const {}
};

struct Holder {
    ferry::HostBuffer<float> buffer;
};

void mistakes([[maybe_unused]] ferry::Queue<ferry::Checked> const& queue,
              [[maybe_unused]] ferry::Queue<ferry::Cuda> const& gpu,
              [[maybe_unused]] ferry::HostBuffer<float> const& onHost,
              [[maybe_unused]] ferry::DeviceBuffer<float, 1, ferry::Checked> const& onDevice) {
#if defined(HOST_BUFFER_IN_KERNEL) // makeAvailable
    ferry::forEach(queue, 4, Fill{}, onHost);
#elif defined(HOST_BUFFER_IN_CUDA_KERNEL) // makeAvailable
    ferry::forEach(gpu, 4, Fill{}, onHost);
#elif defined(DEVICE_BUFFER_IN_HOST_TASK) // makeAvailable
    ferry::hostTask(queue, [](ferry::Span<float> /*values*/) {}, onDevice);
#elif defined(DEVICE_BUFFER_INDEXED)      // makeAvailable
    onDevice[0] = 1;
#elif defined(COLUMN_SORTED)              // memcpy it to a plain buffer
    ferry::sort(queue, ferry::sliceAlong(onDevice.reshape({2, 2}), 1, 0));
#elif defined(NOT_COMPILED_FOR)           // ferry_enable
    ferry::forEach(gpu, 4, Fill{}, ferry::allocate<float>(gpu, 4));
#elif defined(CONST_ARGUMENT)             // constness
    ferry::forEach(queue, 4, Fill{}, ferry::readOnly(onDevice));
#elif defined(WRONG_LAUNCH_RANK)          // match the rank
    ferry::forEach(queue, ferry::Vec{2, 2}, Fill{}, onDevice);
#elif defined(CAPTURED_BUFFER)            // rather than capturing
    ferry::forEach(queue, 4, [onDevice](ferry::Index /*i*/) { (void)onDevice; });
#elif defined(CAPTURED_VIEW)              // rather than capturing
    ferry::forEach(queue, 4, [part = onDevice.subView(0, 1)](ferry::Index /*i*/) { (void)part; });
#elif defined(STRUCT_OF_BUFFERS)          // kernelArgument
    ferry::forEach(queue, 4, [](ferry::Index /*i*/, Holder const& /*holder*/) {}, Holder{});
#elif defined(NO_ITEMS)                   // using Items
    ferry::launch(queue, 1, NoItems{});
#elif defined(COPY_OF_OTHER_TYPE)         // use transform
    ferry::memcpy(queue, onDevice, std::vector<double>(4));
#elif defined(COPY_OF_OTHER_RANK)         // use reshape
    ferry::memcpy(queue, onDevice.reshape(ferry::Vec{2, 2}), onHost);
#elif defined(COPY_TO_CONST)              // must be writable
    ferry::makeAvailable(queue, ferry::readOnly(onHost), onDevice);
#elif defined(OVERWRITE_CONST)            // writable source
    ferry::makeAvailable(queue, ferry::readOnly(onHost), ferry::overwrite);
#elif defined(ELEMENT_NOT_TRIVIAL)        // trivially copyable
    ferry::allocate<std::string>(queue, 4);
#elif defined(COHERENT_WITHOUT_MODE)      // readOnly(b)
    ferry::forEach(queue, 4, Fill{}, ferry::CoherentBuffer<float>{});
#elif defined(NARROWING_REDUCE)           // would narrow
    ferry::reduce(queue, onDevice, 0);
#elif defined(SUM_IN_HALF)                // add up in float
    ferry::reduce(queue, ferry::allocate<ferry::Half>(queue, 4), ferry::Half{});
#elif defined(DOUBLE_TEXEL)               // 1, 2 or 4 channels
    ferry::allocateImage<double>(queue.device(), 4);
#elif defined(THREE_CHANNELS)             // 1, 2 or 4 channels
    ferry::allocateImage<ferry::Texel<float, 3>>(queue.device(), 4);
#else
    ferry::forEach(queue, 4, Fill{}, onDevice);
#endif
}
