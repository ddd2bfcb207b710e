#include "app/commands.hpp"
#include "app/session.hpp"

#include <fmt/format.h>

namespace megatex::app {

Exit listCache(const Options& options) {
    std::uint64_t images = 0;
    std::uint64_t bytes = 0;
    if (Cache::exists(options.cache)) {
        for (const Cache::Usage& group : openCache(options)->list()) {
            fmt::print("{:>9} images  {:>10}  {}\n", group.images, byteCount(group.bytes),
                       printable(group.name));
            images += group.images;
            bytes += group.bytes;
        }
    }
    fmt::print("{:>9} images  {:>10}  in all, in {}\n", images, byteCount(bytes), printable(options.cache));
    return Exit::done;
}

Exit clearCache(const Options& options) {
    const std::uint64_t removed = options.cache.empty() ? 0 : Cache::clear(options.cache);
    if (Cache::exists(options.cache))
        throw std::runtime_error("cannot remove the cache in " + options.cache +
                                 "; check the folder's permissions");
    fmt::print("removed {} from {}\n", byteCount(removed), printable(options.cache));
    return Exit::done;
}

} // namespace megatex::app
