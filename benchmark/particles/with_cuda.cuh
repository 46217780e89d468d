// The example `particles` in plain CUDA. Atoms are counted into their cells with atomics, and CUB scans the counts.
#pragma once

#include "../../example/particles/simulation.hpp"
#include "../cuda_baselines.cuh"

#include <stdexcept>
#include <utility>

namespace bench::dynamics {

using namespace particles;

inline constexpr int blockSize = 128;

struct Fields {
    Vector* positions;
    Vector* velocities;
    Index* ids;

    __device__ void set(int i, Atom const atom, Index id) const {
        positions[i] = atom.position;
        velocities[i] = atom.velocity;
        ids[i] = id;
    }
};

__device__ inline int threadNumber() {
    return blockIdx.x * blockSize + threadIdx.x;
}

static __global__ void createKernel(int n, Channel const channel, Fields const atoms, int first, Index firstId) {
    if (int const site = threadNumber(); site < n) {
        atoms.set(first + site, makeAtom(channel, site, firstId + site), firstId + site);
    }
}

static __global__ void kickAndDriftKernel(int n, Channel const channel, Vector* __restrict__ positions,
                                          Vector* __restrict__ velocities, Vector const* __restrict__ forces) {
    if (int const i = threadNumber(); i < n) {
        velocities[i] = kicked({positions[i], velocities[i]}, forces[i]);
        positions[i] = drifted(channel, {positions[i], velocities[i]});
    }
}

/// In any order, since the sort comes next.
static __global__ void keepKernel(int n, Channel const channel, Fields const to, Fields const from, int* kept) {
    if (int const i = threadNumber(); i < n && channel.holds(from.positions[i])) {
        to.set(atomicAdd(kept, 1), {from.positions[i], from.velocities[i]}, from.ids[i]);
    }
}

static __global__ void countKernel(int n, Channel const channel, int2* __restrict__ cellsAndRanks,
                                   int* __restrict__ counts, Vector const* __restrict__ positions) {
    if (int const i = threadNumber(); i < n) {
        int const cell = channel.cellOf(positions[i]);
        cellsAndRanks[i] = make_int2(cell, atomicAdd(counts + cell, 1));
    }
}

static __global__ void placeKernel(int n, Fields const to, Fields const from, int2 const* __restrict__ cellsAndRanks,
                                   int const* __restrict__ starts) {
    if (int const i = threadNumber(); i < n) {
        to.set(starts[cellsAndRanks[i].x] + cellsAndRanks[i].y, {from.positions[i], from.velocities[i]}, from.ids[i]);
    }
}

static __global__ void forceKernel(int n, Channel const channel, Vector* __restrict__ forces,
                                   Vector const* __restrict__ positions, int const* __restrict__ starts) {
    if (int const i = threadNumber(); i < n) {
        forces[i] = forceOn(i, channel, positions, starts);
    }
}

static __global__ void kickAndDepositKernel(int n, Channel const channel, Vector const* __restrict__ positions,
                                            Vector* __restrict__ velocities, Vector const* __restrict__ forces,
                                            double* __restrict__ mass) {
    if (int const i = threadNumber(); i < n) {
        velocities[i] = kicked({positions[i], velocities[i]}, forces[i]);
        shareMass(channel, positions[i], [&](int node, double share) { atomicAdd(mass + node, share); });
    }
}

class WithCuda {
public:
    explicit WithCuda(Channel const& channel) : channel_(channel) {
        check(cub::DeviceScan::ExclusiveSum(nullptr, scratchBytes_, counts_, starts_, channel_.cells() + 1));
        scratch_ = allocate<char>(scratchBytes_);
        check(cudaMemsetAsync(mass_, 0, channel_.nodes() * sizeof(double), rawStream()));
        addLayers(channel_.layers);
        sortByCell();
        launch(forceKernel, size_, channel_, forces_, now_.positions, starts_);
        wait();
    }

    void step() {
        launch(kickAndDriftKernel, size_, channel_, now_.positions, now_.velocities, forces_);
        if (++steps_ % stepsPerLayer == 0) {
            removeLeavers();
            addLayers(1);
        }
        sortByCell();
        launch(forceKernel, size_, channel_, forces_, now_.positions, starts_);
        launch(kickAndDepositKernel, size_, channel_, now_.positions, now_.velocities, forces_, mass_);
    }

    static void wait() {
        check(cudaGetLastError());
        check(cudaStreamSynchronize(rawStream()));
    }

    Snapshot snapshot() const {
        Snapshot copy(channel_, size_);
        download(copy.positions.data(), now_.positions, size_);
        download(copy.velocities.data(), now_.velocities, size_);
        download(copy.ids.data(), now_.ids, size_);
        download(copy.forces.data(), forces_, size_);
        download(copy.mass.data(), mass_, channel_.nodes());
        return copy;
    }

private:
    static void check(cudaError_t status) {
        if (status != cudaSuccess) {
            throw std::runtime_error(cudaGetErrorString(status));
        }
    }

    template <class... Parameters, class... Args>
    static void launch(void (*kernel)(int, Parameters...), int n, Args const&... args) {
        kernel<<<(n + blockSize - 1) / blockSize, blockSize, 0, rawStream()>>>(n, args...);
    }

    template <class T>
    static void download(T* to, T const* from, int count) {
        check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDeviceToHost, rawStream()));
        wait();
    }

    template <class T>
    T* allocate(std::size_t count) {
        void* memory = nullptr;
        check(cudaMalloc(&memory, count * sizeof(T)));
        owned_.emplace_back(memory, [](void* own) { cudaFree(own); });
        return static_cast<T*>(memory);
    }

    Fields allocateFields() {
        return {allocate<Vector>(capacity_), allocate<Vector>(capacity_), allocate<Index>(capacity_)};
    }

    void addLayers(int layers) {
        int const added = layers * channel_.atomsPerLayer();
        if (size_ + added > capacity_) {
            throw std::runtime_error("the atoms have outgrown their memory");
        }
        launch(createKernel, added, channel_, now_, size_, nextId_);
        size_ += added;
        nextId_ += added;
    }

    void removeLeavers() {
        check(cudaMemsetAsync(kept_, 0, sizeof(int), rawStream()));
        launch(keepKernel, size_, channel_, spare_, now_, kept_);
        download(&size_, kept_, 1);
        std::swap(now_, spare_);
    }

    /// The count past the last cell stays 0, and the scan puts the total there.
    void sortByCell() {
        int const entries = channel_.cells() + 1;
        check(cudaMemsetAsync(counts_, 0, entries * sizeof(int), rawStream()));
        launch(countKernel, size_, channel_, cellsAndRanks_, counts_, now_.positions);
        check(cub::DeviceScan::ExclusiveSum(scratch_, scratchBytes_, counts_, starts_, entries, rawStream()));
        launch(placeKernel, size_, spare_, now_, cellsAndRanks_, starts_);
        std::swap(now_, spare_);
    }

    Channel channel_;
    int capacity_ = 2 * channel_.layers * channel_.atomsPerLayer();
    std::vector<std::shared_ptr<void>> owned_;
    Fields now_ = allocateFields();
    Fields spare_ = allocateFields();
    Vector* forces_ = allocate<Vector>(capacity_);
    int2* cellsAndRanks_ = allocate<int2>(capacity_);
    int* counts_ = allocate<int>(channel_.cells() + 1);
    int* starts_ = allocate<int>(channel_.cells() + 1);
    int* kept_ = allocate<int>(1);
    double* mass_ = allocate<double>(channel_.nodes());
    char* scratch_ = nullptr;
    std::size_t scratchBytes_ = 0;
    int size_ = 0;
    int steps_ = 0;
    Index nextId_ = 0;
};

} // namespace bench::dynamics
