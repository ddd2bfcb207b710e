#pragma once

#include "film/stream.hpp"

#include <megatex/decoder.hpp>

#include <functional>

namespace megatex::film {

/// A frame in sRGB at any size; it is scaled before its colour is converted.
Raster toSrgb(const AVFrame& frame, Size size);

/// The mip from which the smallest ones, and previews, are made.
int thumbnailMip(Size size);

/// One frame as a Decoder. It is fetched only when pixels are needed.
class FrameDecoder final : public Decoder {
public:
    using Fetch = std::function<Frame(bool closeUp)>;
    using FetchPreview = std::function<std::optional<Raster>()>;

    FrameDecoder(Presentation presentation, bool exact, Fetch fetch, FetchPreview fetchPreview = {})
        : presentation_(presentation), exact_(exact), fetch_(std::move(fetch)),
          fetchPreview_(std::move(fetchPreview)) {}

    Size storedSize() const override { return presentation_.size; }
    Orientation orientation() const override { return Orientation(presentation_.orientation); }
    int sourceMip(int mip) const override;
    void decode(int sourceMip, Rect region, RowReceiver& rows) override;
    std::string warning() const override {
        return frame_ && frame_->decode_error_flags != 0 ? "the film is damaged; some frames have errors"
                                                         : "";
    }
    std::optional<Raster> preview() override { return fetchPreview_ ? fetchPreview_() : std::nullopt; }

private:
    Presentation presentation_;
    bool exact_;
    Fetch fetch_;
    FetchPreview fetchPreview_;
    Frame frame_;
};

} // namespace megatex::film
