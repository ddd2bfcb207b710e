#pragma once

#include "app/options.hpp"

#include <megatex/file_source.hpp>
#include <megatex/layout.hpp>

namespace megatex::app {

/// The images that the command line names, in wall order.
class Collection {
public:
    /// Throws if an input is missing or there is no image at all.
    Collection(const Options& options, const RasterSourceConfig& config);

    std::uint32_t count() const { return files().size(); }
    const FileList& files() const { return photos_->files(); }
    std::string path(std::uint32_t image) const { return files().path(image); }
    std::shared_ptr<PageSource> source() const { return photos_; }

    bool isLarge(Size size) const { return photos_->isLarge(size); }
    void buildPyramid(std::uint32_t image, CancelToken cancel) const { photos_->buildPyramid(image, cancel); }

    /// As displayed, from the header alone. Throws with the reason if it cannot be read.
    Size sizeOf(std::uint32_t image) const;

    /// From the headers of a few images spread over the wall, or of all if there are few.
    struct Sample {
        ImageSizes sizes;
        double aspect = 1.5;
    };
    Sample sample() const;

private:
    std::shared_ptr<FileSource> photos_;
};

} // namespace megatex::app
