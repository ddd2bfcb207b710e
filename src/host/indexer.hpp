#pragma once

#include <megatex/loader.hpp>

namespace megatex::host {

/// Loads the first pages of the images, given in rising order, which leaves in the cache what each source
/// asks to keep. Images that are already there are only looked up. `onPages` and `onWait` run on this thread
/// and may throw to stop.
LoaderStats indexAll(std::shared_ptr<PageSource> source, std::shared_ptr<Cache> cache,
                     std::span<const std::uint32_t> images, PageFormat format,
                     const std::function<void(const LoadedPages&)>& onPages,
                     const std::function<void()>& onWait);

/// 0 to `count` - 1.
std::vector<std::uint32_t> firstIds(std::uint32_t count);

} // namespace megatex::host
