#pragma once

#include "host/context.hpp"

#include <megatex/raster.hpp>

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace megatex::host {

/// A ring of command buffers. It waits for the GPU when destroyed, so declare it after what frames use.
class Frames {
public:
    Frames(const Context& context, std::size_t inFlight);
    ~Frames();
    Frames(const Frames&) = delete;
    Frames& operator=(const Frames&) = delete;

    /// Waits until the ring has room, and starts recording.
    VkCommandBuffer begin();
    /// `number` is what retired() will give once this work is done.
    void submit(std::uint64_t number = 0, VkSemaphore wait = VK_NULL_HANDLE,
                VkSemaphore signal = VK_NULL_HANDLE);
    /// Waits for everything submitted.
    void finish();
    std::uint64_t retired() const { return retired_; }
    /// The place in the ring of the frame being recorded.
    std::size_t slot() const { return next_; }

    /// Records, submits and waits.
    template <typename Record>
    void run(Record record) {
        record(begin());
        submit();
        finish();
    }

private:
    struct Slot {
        VkCommandBuffer commands = VK_NULL_HANDLE;
        gpu::Owned<VkFence> fence;
        std::uint64_t number = 0;
        bool submitted = false;
    };

    void await(Slot& slot);

    const Context& context_;
    gpu::Owned<VkCommandPool> pool_;
    std::vector<Slot> slots_;
    std::size_t next_ = 0;
    std::uint64_t retired_ = 0;
};

/// Brings the top left of an image of 4-byte texels, in the general layout, to the CPU.
class Readback {
public:
    Readback(const gpu::Device& device, Size most);

    void record(VkCommandBuffer commands, VkImage image, Size size);
    /// Once the commands have finished.
    RasterView pixels() const {
        return {reinterpret_cast<const Pixel*>(buffer_.mapped()), size_, size_.width};
    }

private:
    const gpu::Device& device_;
    gpu::Buffer buffer_;
    Size size_;
};

/// Lets a host sleep until LoaderConfig::wake is called.
class Doorbell {
public:
    std::function<void()> ringer() {
        return [this] {
            const std::scoped_lock lock(mutex_);
            rung_ = true;
            signal_.notify_one();
        };
    }

    void wait(std::chrono::milliseconds most) {
        std::unique_lock lock(mutex_);
        signal_.wait_for(lock, most, [&] { return rung_; });
        rung_ = false;
    }

private:
    std::mutex mutex_;
    std::condition_variable signal_;
    bool rung_ = false;
};

} // namespace megatex::host
