#pragma once

#include "app/metadata.hpp"

#include <megatex/arrangement.hpp>

namespace megatex::app {

struct Label {
    std::string text;
    Window frame;
};

/// The answer to a Query: which items are shown, and where.
struct Scene {
    std::shared_ptr<const Arrangement> arrangement;
    /// By slot.
    std::vector<std::uint32_t> items;
    std::vector<Label> labels;
    /// What the user should know, such as how many items have no value to be placed by.
    std::vector<std::string> notes;
};

/// The items that pass the filters and the search, in sorted order.
std::vector<std::uint32_t> selectItems(const Query& query, Metadata& metadata,
                                       const Metadata::OnProgress& onProgress);

/// `aspect` is that of a typical image.
Scene arrange(const Query& query, Metadata& metadata, Box box, double aspect,
              const Metadata::OnProgress& onProgress);

/// The text height that suits a label's frame, as a share of the frame's.
inline constexpr double labelTextShare = 0.62;

/// Light or dark, whichever shows on the background.
Pixel labelColor(Pixel background);

/// Writes the labels onto `band`, which is that part of a picture.
void drawLabels(const Scene& scene, const WallView& view, Rect band, Raster& pixels);

} // namespace megatex::app
