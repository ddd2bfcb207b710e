#include "viewer/controls.hpp"

#include <cmath>

#include <fmt/format.h>

namespace megatex::viewer {

using app::Layout;

namespace {

constexpr float panelWidthInLines = 19;

ImVec2 vec(double x, double y) {
    return {static_cast<float>(x), static_cast<float>(y)};
}

std::string timecode(double seconds) {
    const auto milliseconds = std::llround(seconds * 1000);
    return fmt::format("{}:{:02}:{:02}.{:03}", milliseconds / 3'600'000, milliseconds / 60'000 % 60,
                       milliseconds / 1000 % 60, milliseconds % 1000);
}

/// Composed, since ImGui does not place combining accents, and short enough to read.
std::string forDisplay(std::string_view text) {
    constexpr std::size_t most = 300;
    return table::composed(text.substr(0, most)) + (text.size() > most ? "…" : "");
}

void fieldName(const char* name) {
    ImGui::AlignTextToFramePadding();
    ImGui::TextDisabled("%s", name);
    ImGui::SameLine(4.8F * ImGui::GetFontSize());
    ImGui::SetNextItemWidth(-1);
}

} // namespace

Panel::Panel(Workspace& workspace, Controls& controls) : work_(workspace), controls_(controls) {
    work_.query.search.copy(search_.data(), search_.size() - 1);
    work_.inset = controls_.showsPanel ? (panelWidthInLines + 1.5) * 16 * work_.screen.window.density() : 0;
}

bool Panel::columnChoice(const char* label, std::string& column, const char* none) {
    fieldName(label);
    ImGui::PushID(label);
    const std::string before = column;
    if (ImGui::BeginCombo("##column", work_.screen.text(column.empty() ? none : forDisplay(column)),
                          ImGuiComboFlags_HeightLarge)) {
        if (*none != '\0' && ImGui::Selectable(none, column.empty()))
            column.clear();
        // The name is written beside an unnamed item, because ImGui gives "##" a meaning in labels.
        for (const std::string& name : work_.document.metadata.columnNames()) {
            ImGui::PushID(&name);
            if (ImGui::Selectable("##choice", name == column))
                column = name;
            ImGui::SameLine(0, 0);
            ImGui::TextUnformatted(work_.screen.text(forDisplay(name)));
            ImGui::PopID();
        }
        ImGui::EndCombo();
    }
    ImGui::PopID();
    return column != before;
}

void Panel::queryWidgets() {
    app::Query& query = work_.query;
    ImGui::SetNextItemWidth(-1);
    if (ImGui::InputTextWithHint("##search", "Search names and metadata", search_.data(), search_.size()))
        query.search = work_.screen.text(search_.data());

    fieldName("Layout");
    int layout = static_cast<int>(query.layout);
    ImGui::Combo("##layout", &layout, app::layoutNames.data(), app::layoutNames.size());
    query.layout = static_cast<Layout>(layout);
    if (query.layout == Layout::groups || query.layout == Layout::histogram)
        columnChoice("Group", query.group, query.layout == Layout::groups ? "folder" : "automatic");
    if (query.layout == Layout::scatter) {
        columnChoice("Across", query.xy[0], "");
        columnChoice("Up", query.xy[1], "");
        fieldName("");
        ImGui::Checkbox("No overlaps", &query.snap);
    }

    std::string sort = query.sort.empty() ? "" : query.sort[0];
    bool descending = sort.ends_with(":desc");
    sort.resize(sort.size() - (descending ? 5 : 0));
    bool changed = columnChoice("Sort", sort, "as given");
    if (!sort.empty()) {
        fieldName("");
        changed = ImGui::Checkbox("Descending", &descending) || changed;
    }
    if (changed)
        query.sort.assign(sort.empty() ? 0 : 1, sort + (descending ? ":desc" : ""));

    fieldName("Filter");
    if (ImGui::InputTextWithHint("##filter", "year>1900, then Enter", filter_.data(), filter_.size(),
                                 ImGuiInputTextFlags_EnterReturnsTrue) &&
        filter_[0] != '\0') {
        query.filters.emplace_back(filter_.data());
        filter_ = {};
    }
    std::erase_if(query.filters, [&](const std::string& filter) {
        ImGui::PushID(&filter);
        fieldName("");
        const bool removed = ImGui::Button("×");
        ImGui::SameLine();
        ImGui::TextUnformatted(work_.screen.text(forDisplay(filter)));
        ImGui::PopID();
        return removed;
    });
    if (!work_.queryError.empty()) {
        ImGui::PushStyleColor(ImGuiCol_Text, {1, 0.5F, 0.45F, 1});
        ImGui::TextWrapped("%s", work_.screen.text(work_.queryError));
        ImGui::PopStyleColor();
    }
}

void Panel::actions() {
    ImGui::Text("%zu of %u shown, %zu selected", work_.scene().items.size(),
                work_.document.metadata.itemCount(), work_.document.selection.count());
    const ImVec2 half{(ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2, 0};
    if (ImGui::Button("Export CSV", half))
        work_.exportSelection();
    ImGui::SameLine();
    if (ImGui::Button("Select none", half))
        controls_.clearSelection();
    if (ImGui::Button("Screenshot", half))
        work_.saveScreenshot();
    ImGui::SameLine();
    if (ImGui::Button("Copy command", half))
        controls_.copyCommand();
}

void Panel::problems() {
    constexpr int mostListed = 50;
    const auto& problems = work_.document.session.problems();
    if (problems.empty() ||
        !ImGui::CollapsingHeader(fmt::format("{} unreadable###problems", problems.size()).c_str()))
        return;
    ImGui::BeginChild("list", {0, 10 * ImGui::GetFontSize()});
    for (int listed = 0; const auto& [path, reason] : problems)
        if (listed++ < mostListed)
            ImGui::TextWrapped("%s", work_.screen.text(forDisplay(fmt::format("{}: {}", path, reason))));
    ImGui::EndChild();
}

void Panel::details(std::uint32_t slot) {
    const app::Metadata& metadata = work_.document.metadata;
    const app::Collection& collection = metadata.collection();
    const std::uint32_t item = work_.scene().items[slot];
    const std::uint32_t image = metadata.imageOf(item);
    const Size size = work_.texture.imageSize(image);
    window::beginCorner("details", {1, 1});
    ImGui::PushTextWrapPos(26 * ImGui::GetFontSize());
    ImGui::TextUnformatted(work_.screen.text(forDisplay(collection.files().name(collection.fileOf(image)))));
    const std::string& folder =
        collection.files().folders()[collection.files().folderOf(collection.fileOf(image))];
    ImGui::TextDisabled(
        "%s", work_.screen.text((size.empty() ? "" : fmt::format("{} × {}   ", size.width, size.height)) +
                                forDisplay(folder)));
    if (const auto frame = collection.frameOf(image))
        ImGui::Text("Frame %u   %s", frame->number, timecode(frame->seconds).c_str());
    if (const auto problem = work_.document.session.problems().find(collection.path(image));
        problem != work_.document.session.problems().end())
        ImGui::TextUnformatted(work_.screen.text(problem->second));
    for (std::size_t column = 0; column < std::min<std::size_t>(metadata.tableColumnCount(), 16); ++column) {
        if (const std::string_view cell = metadata.cell(column, item); !cell.empty()) {
            ImGui::TextDisabled("%s", work_.screen.text(forDisplay(metadata.columnNames()[column])));
            ImGui::SameLine(
                std::max(7 * ImGui::GetFontSize(), ImGui::GetItemRectSize().x + 2 * ImGui::GetFontSize()));
            ImGui::TextUnformatted(work_.screen.text(forDisplay(cell)));
        }
    }
    ImGui::PopTextWrapPos();
    ImGui::End();
}

void Panel::labels() {
    const WallView view = work_.view();
    const Size screen = work_.screen.size();
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    for (const app::Label& label :
         work_.transitioning() ? std::span<const app::Label>() : std::span(work_.scene().labels)) {
        const Window box{(label.frame.x - view.left) * view.pixelsPerUnit,
                         (label.frame.y - view.top) * view.pixelsPerUnit,
                         label.frame.width * view.pixelsPerUnit, label.frame.height * view.pixelsPerUnit};
        double height = std::min(box.height * 0.8, 1.0 * ImGui::GetFontSize());
        if (height < 6 || box.x > screen.width || box.y > screen.height || box.x + box.width < 0 ||
            box.y + box.height < 0)
            continue;
        const char* text = work_.screen.text(forDisplay(label.text));
        height = std::clamp<double>(box.width / ImGui::CalcTextSize(text).x * ImGui::GetFontSize(),
                                    height / 2, height);
        const ImVec4 clip{0, 0, static_cast<float>(std::min<double>(box.x + box.width, screen.width)),
                          static_cast<float>(screen.height)};
        list.AddText(nullptr, static_cast<float>(height), vec(box.x, box.y + (box.height - height) / 2),
                     app::labelColor(view.background), text, nullptr, 0, &clip);
    }
    std::vector<ImVec2> outline;
    for (const window::Point point : controls_.outline())
        outline.push_back(vec(point.x, point.y));
    list.AddPolyline(outline.data(), static_cast<int>(outline.size()), ImGui::GetColorU32(ImGuiCol_CheckMark),
                     ImDrawFlags_Closed, 2);
}

void Panel::status() {
    const ResidencyStats stats = work_.texture.stats().residency;
    const std::int64_t done = stats.shownImages + stats.failedImages;
    const std::size_t problems = work_.document.session.problems().size();
    std::string text = work_.message;
    double share = -1;
    if (work_.working()) {
        text = "Reading the files";
        share = work_.jobProgress;
    } else if (work_.document.session.pyramidProgress() >= 0) {
        text = "Preparing a large image";
        share = work_.document.session.pyramidProgress();
    } else if (text.empty() && done < work_.texture.imageCount()) {
        text = fmt::format("Loading {} of {}", done, work_.texture.imageCount());
        share = static_cast<double>(done) / work_.texture.imageCount();
    } else if (text.empty() && work_.scene().items.empty()) {
        text = "No image passes the filters";
    } else if (text.empty() && problems > 0 && !controls_.showsPanel) {
        text = fmt::format("{} unreadable; Tab lists them", problems);
    }
    if (text.empty())
        return;
    window::beginCorner("status", {0, 1});
    ImGui::TextUnformatted(work_.screen.text(text));
    if (share > 0)
        ImGui::ProgressBar(static_cast<float>(share),
                           {12 * ImGui::GetFontSize(), 0.3F * ImGui::GetFontSize()}, "");
    ImGui::End();
}

void Panel::statistics() {
    const MegaTextureStats stats = work_.texture.stats();
    const MegaTextureLayout& layout = work_.texture.layout();
    window::beginCorner("statistics", {1, 0});
    ImGui::Text("%s", work_.screen.context.device().properties.deviceName);
    ImGui::Text("%.1f ms a frame, %s, %s", work_.screen.frameMilliseconds(),
                app::byteCount(stats.gpuBytes).c_str(), layout.format() == PageFormat::bc7 ? "BC7" : "RGBA8");
    ImGui::Text("%s", fmt::format("{} loading, {} decoded, {} from the cache", stats.residency.loadsInFlight,
                                  stats.loader.sourceLoads, stats.loader.cacheHits)
                          .c_str());
    for (int pool = 0; pool < layout.levels() + (layout.hasTiles() ? 1 : 0); ++pool) {
        ImGui::TextDisabled(
            "%s",
            pool == layout.tilePool()
                ? "tiles"
                : fmt::format("{} × {}", layout.pageSize(pool).width, layout.pageSize(pool).height).c_str());
        ImGui::SameLine(7 * ImGui::GetFontSize());
        const std::int64_t held = stats.residency.committed[pool];
        ImGui::TextUnformatted((layout.isIdentity(pool)
                                    ? "room for every image"
                                    : fmt::format("{} wanted, {} of {} held", stats.residency.wanted[pool],
                                                  held, layout.budget(pool)))
                                   .c_str());
    }
    ImGui::End();
}

void Panel::layOut() {
    const float width = panelWidthInLines * ImGui::GetFontSize();
    work_.inset = controls_.showsPanel ? width + 1.5 * ImGui::GetFontSize() : 0;
    labels();
    if (controls_.showsPanel) {
        ImGui::SetNextWindowSizeConstraints({width, 0}, {width, ImGui::GetIO().DisplaySize.y * 0.9F});
        window::beginCorner("panel", {0, 0}, true);
        queryWidgets();
        ImGui::Separator();
        actions();
        problems();
        controls_.panelArea = {ImGui::GetWindowPos().x, ImGui::GetWindowPos().y, ImGui::GetWindowWidth(),
                               ImGui::GetWindowHeight()};
        ImGui::End();
    }
    const std::optional<std::uint32_t> slot = work_.focus ? work_.focus : work_.slotAt(controls_.cursor());
    if (slot && !controls_.dragging() && !ImGui::GetIO().WantCaptureMouse)
        details(*slot);
    status();
    if (controls_.showsStatistics)
        statistics();
    if (controls_.showsHelp)
        window::showHelp(Controls::help());
}

} // namespace megatex::viewer
