#include "viewer/selection.hpp"

#include "app/output_file.hpp"

#include <cmath>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <xxhash.h>

namespace megatex::viewer {

namespace fs = std::filesystem;

namespace {

/// Then, for each image, its frame number or nothing, a colon, its absolute path and a NUL.
constexpr std::string_view fileHeader = "megatex selection 1\n";

} // namespace

std::vector<std::uint32_t> slotsWithin(const Arrangement& arrangement, const Outline& outline) {
    std::vector<std::uint32_t> slots;
    // The crossings are kept while the centres stay at one height, as they do along a row.
    std::vector<double> crossings;
    double height = std::numeric_limits<double>::quiet_NaN();
    for (std::uint32_t slot = 0; slot < arrangement.slotCount(); ++slot) {
        const Window frame = arrangement.frameOf(slot);
        if (const double y = frame.y + frame.height / 2; y != std::exchange(height, y)) {
            crossings.clear();
            for (std::size_t i = 0, j = outline.size() - 1; i < outline.size(); j = i++)
                if ((outline[i][1] > y) != (outline[j][1] > y))
                    crossings.push_back(std::lerp(outline[i][0], outline[j][0],
                                                  (y - outline[i][1]) / (outline[j][1] - outline[i][1])));
        }
        if (std::ranges::count_if(crossings, [&](double x) { return x < frame.x + frame.width / 2; }) % 2 ==
            1)
            slots.push_back(slot);
    }
    return slots;
}

Selection::Selection(const app::Options& options, const app::Collection& collection)
    : collection_(collection), folders_(collection.files().folders().size()), chosen_(collection.count()) {
    std::string inputs;
    for (const std::string& input : options.inputs)
        inputs.append(fs::weakly_canonical(fs::absolute(input)).string()).push_back('\0');
    if (!options.state.empty()) {
        file_ = fmt::format("{}/selection-{:016x}", options.state, XXH3_64bits(inputs.data(), inputs.size()));
        load();
    }
    before_ = chosen_;
    absentBefore_ = absent_;
}

std::string Selection::keyOf(std::uint32_t image) const {
    const auto frame = collection_.frameOf(image);
    const FileList& files = collection_.files();
    const std::uint32_t file = collection_.fileOf(image);
    std::string& folder = folders_[files.folderOf(file)];
    if (folder.empty())
        folder = fs::weakly_canonical(fs::absolute(files.folders()[files.folderOf(file)] + '.')) / "";
    return fmt::format("{}:{}{}", frame ? std::to_string(frame->number) : "", folder, files.name(file));
}

void Selection::load() {
    std::ifstream file(file_, std::ios::binary);
    std::string line;
    if (!std::getline(file, line))
        return;
    if (line + '\n' != fileHeader) {
        app::complain(file_ + " is from a later megatex, and is left alone; this selection will not be kept");
        file_.clear();
        return;
    }
    while (std::getline(file, line, '\0'))
        absent_.insert(line);
    std::vector<std::string> found;
    for (std::uint32_t image = 0; image < chosen_.size() && !absent_.empty(); ++image) {
        std::string key = keyOf(image);
        chosen_[image] = absent_.contains(key);
        if (chosen_[image])
            found.push_back(std::move(key));
    }
    count_ = found.size();
    for (const std::string& key : found)
        absent_.erase(key);
}

void Selection::save() {
    if (file_.empty() || !std::exchange(unsaved_, false))
        return;
    std::string text(fileHeader);
    for (const std::string& key : absent_)
        text.append(key).push_back('\0');
    for (std::uint32_t image = 0; image < chosen_.size(); ++image)
        if (chosen_[image])
            text.append(keyOf(image)).push_back('\0');
    const fs::path folder = fs::path(file_).parent_path();
    fs::create_directories(folder);
    fs::permissions(folder, fs::perms::owner_all);
    app::OutputFile::write(file_, text);
}

void Selection::set(std::span<const std::uint32_t> images, bool chosen) {
    before_ = chosen_;
    absentBefore_ = absent_;
    for (const std::uint32_t image : images)
        chosen_[image] = chosen;
    count_ = static_cast<std::size_t>(std::count(chosen_.begin(), chosen_.end(), true));
    unsaved_ = true;
}

void Selection::clear() {
    // Clearing nothing must not use up the undo.
    if (count_ == 0)
        return;
    set({}, false);
    chosen_.assign(chosen_.size(), false);
    absent_.clear();
    count_ = 0;
}

void Selection::undo() {
    std::swap(chosen_, before_);
    std::swap(absent_, absentBefore_);
    count_ = static_cast<std::size_t>(std::count(chosen_.begin(), chosen_.end(), true));
    unsaved_ = true;
}

std::vector<std::uint32_t> Selection::bitsOf(const Arrangement& arrangement) const {
    std::vector<std::uint32_t> bits(divideUp(arrangement.slotCount(), 32U));
    for (std::uint32_t slot = 0; slot < arrangement.slotCount() && count_ > 0; ++slot)
        bits[slot / 32] |= has(arrangement.imageOf(slot)) ? 1U << (slot % 32) : 0;
    return bits;
}

std::vector<std::uint32_t> Selection::items(const app::Scene& scene, const app::Metadata& metadata) const {
    std::vector<std::uint32_t> items;
    std::vector<bool> listed(metadata.itemCount());
    const auto list = [&](std::uint32_t item) {
        if (has(metadata.imageOf(item)) && !listed[item])
            items.push_back(item);
        listed[item] = true;
    };
    std::ranges::for_each(scene.items, list);
    for (std::uint32_t item = 0; item < metadata.itemCount(); ++item)
        list(item);
    return items;
}

} // namespace megatex::viewer
