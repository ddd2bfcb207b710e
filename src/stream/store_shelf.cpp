#include "stream/store_shelf.hpp"

#include <algorithm>

namespace megatex {

namespace {

/// Some hold an open file.
constexpr std::size_t maxShelved = 192;

} // namespace

std::shared_ptr<StoreShelf::Image> StoreShelf::find(std::uint32_t id, std::uint64_t stamp) {
    const std::scoped_lock lock(mutex_);
    images_.remove_if([&](const auto& image) { return image->id == id && image->stamp != stamp; });
    const auto found = std::ranges::find(images_, id, &Image::id);
    if (found != images_.end()) {
        images_.splice(images_.begin(), images_, found);
    } else {
        images_.emplace_front(std::make_shared<Image>())->id = id;
        images_.front()->stamp = stamp;
        images_.resize(std::min(images_.size(), maxShelved));
    }
    return images_.front();
}

void StoreShelf::forget(std::uint32_t id) {
    const std::scoped_lock lock(mutex_);
    images_.remove_if([&](const auto& image) { return image->id == id; });
}

std::shared_ptr<MipStore> StoreShelf::store(const Image& image, int sourceMip) {
    const std::scoped_lock lock(mutex_);
    return image.stores_.at(static_cast<std::size_t>(sourceMip));
}

void StoreShelf::keep(Image& image, int sourceMip, std::shared_ptr<MipStore> store) {
    const std::scoped_lock lock(mutex_);
    image.stores_.at(static_cast<std::size_t>(sourceMip)) = std::move(store);
    trim();
}

void StoreShelf::trim() {
    // The finest mips go first: they free the most, and a wall of many images reads only the coarser ones.
    // Images that a thread is reading are spared, or two of them could keep undoing each other's decode.
    for (;;) {
        std::size_t total = 0;
        std::shared_ptr<MipStore>* largest = nullptr;
        std::size_t largestBytes = 0;
        for (const auto& image : images_) {
            for (std::shared_ptr<MipStore>& store : image->stores_) {
                const std::size_t bytes = store ? store->memoryBytes() : 0;
                total += bytes;
                if (bytes > 0 && bytes >= largestBytes && image.use_count() == 1) {
                    largest = &store;
                    largestBytes = bytes;
                }
            }
        }
        if (total <= limit_ || largest == nullptr)
            return;
        *largest = (*largest)->withoutFinest();
    }
}

} // namespace megatex
