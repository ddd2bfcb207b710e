#pragma once

#include "app/scene.hpp"

#include <set>

namespace megatex::viewer {

using Outline = std::vector<std::array<double, 2>>;

/// The slots whose centres lie within a closed outline on the wall.
std::vector<std::uint32_t> slotsWithin(const Arrangement& arrangement, const Outline& outline);

/// The chosen images. They are saved after every change, and come back when the same inputs are opened.
class Selection {
public:
    Selection(const app::Options& options, const app::Collection& collection);

    bool has(std::uint32_t image) const { return chosen_[image]; }
    std::size_t count() const { return count_; }

    void set(std::span<const std::uint32_t> images, bool chosen);
    void clear();
    /// Takes back the last change; again, and it is made again.
    void undo();

    /// Throws if it cannot be written.
    void save();

    /// As WallContent::select takes them.
    std::vector<std::uint32_t> bitsOf(const Arrangement& arrangement) const;
    /// Those on the wall in its order, then those that the filters hide.
    std::vector<std::uint32_t> items(const app::Scene& scene, const app::Metadata& metadata) const;

private:
    std::string keyOf(std::uint32_t image) const;
    void load();

    const app::Collection& collection_;
    /// The real path of each of the list's folders, once needed.
    mutable std::vector<std::string> folders_;
    std::string file_;
    std::vector<bool> chosen_;
    std::vector<bool> before_;
    std::size_t count_ = 0;
    /// Saved entries for images that are not here today. They stay saved until the selection is cleared.
    std::set<std::string> absent_;
    std::set<std::string> absentBefore_;
    bool unsaved_ = false;
};

} // namespace megatex::viewer
