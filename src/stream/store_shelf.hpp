#pragma once

#include "stream/mip_store.hpp"

#include <list>
#include <mutex>

namespace megatex {

/// The images whose tiles were read last, within a memory limit.
class StoreShelf {
public:
    /// What is kept of one opened image.
    struct Image {
        std::uint32_t id = 0;
        std::uint64_t stamp = 0;

        /// Held while opening or building, so that other threads wait for the result instead of repeating it.
        std::mutex busy;
        Size storedSize;
        Orientation orientation;
        /// By mip; empty until the image is opened.
        std::vector<int> sourceMips;
        std::vector<bool> inPlace;
        std::shared_ptr<MipStore> file;

    private:
        friend StoreShelf;
        /// By source mip. Guarded by the shelf's mutex.
        std::vector<std::shared_ptr<MipStore>> stores_ = std::vector<std::shared_ptr<MipStore>>(32);
    };

    explicit StoreShelf(std::size_t memoryBytes) : limit_(memoryBytes) {}

    /// Makes the image the most recent. What was kept under another stamp is dropped.
    std::shared_ptr<Image> find(std::uint32_t id, std::uint64_t stamp);
    void forget(std::uint32_t id);

    std::shared_ptr<MipStore> store(const Image& image, int sourceMip);
    void keep(Image& image, int sourceMip, std::shared_ptr<MipStore> store);

private:
    void trim();

    std::size_t limit_;
    std::mutex mutex_;
    /// The most recent first.
    std::list<std::shared_ptr<Image>> images_;
};

} // namespace megatex
