// Frees GPU memory off the user's threads, and only while the GPU is quiet: a free waits for the whole device, and
// while it does, the driver holds up the launches of every other thread.
#pragma once

#include <ferry/contract/stream.hpp>
#include <ferry/support/list.hpp>

FERRY_DETAIL_BEGIN_BOOKKEEPING
namespace ferry::detail {

class LateFrees {
public:
    /// `chore` does its work when it is destroyed.
    FERRY_DETAIL_OUTLINE void add(StreamDevice& gpu, Ref<Counted> chore) {
        Lock const lock(mutex_);
        if (exited_) {
            return;
        }
        chores_.push({&gpu, std::move(chore)});
        if (!std::exchange(registered_, true)) { // after the driver's own handler, and so run before it
            (void)std::atexit([] { immortal<LateFrees>().exit(); });
        }
        if (!awake_) {
            Thread thread;
            awake_ = thread.tryStart(
                [](void* self) -> void* {
                    static_cast<LateFrees*>(self)->serve();
                    return nullptr;
                },
                this);
        }
    }

    /// Does all chores on the calling thread, however long that takes.
    FERRY_DETAIL_OUTLINE void flush() {
        Lock const lock(working_);
        takeAll();
    }

private:
    struct Free {
        StreamDevice* gpu = nullptr;
        Ref<Counted> action;
    };

    List<Free> takeAll() {
        Lock const lock(mutex_);
        return std::move(chores_);
    }

    FERRY_DETAIL_OUTLINE void exit() {
        {
            Lock const lock(mutex_);
            exited_ = true;
        }
        flush();
    }

    FERRY_DETAIL_OUTLINE void serve() {
        for (bool more = true; more;) {
            usleep(2000);
            Lock const working(working_);
            List<Free> chores = takeAll();
            StreamDevice const* busy = nullptr;
            for (Free& chore : chores) {
                if (chore.gpu == busy) {
                    continue;
                }
                chore.gpu->prepareThread();
                if (chore.gpu->quiet()) {
                    chore.action = {};
                } else {
                    busy = chore.gpu;
                }
            }
            Lock const lock(mutex_);
            for (Free& chore : chores) {
                if (chore.action) {
                    chores_.push(std::move(chore));
                }
            }
            more = awake_ = !chores_.empty();
        }
    }

    Mutex working_{locks::turns};
    Mutex mutex_{locks::leaf};
    List<Free> chores_;
    bool awake_ = false;
    bool registered_ = false;
    bool exited_ = false;
};

} // namespace ferry::detail
FERRY_DETAIL_END_BOOKKEEPING
