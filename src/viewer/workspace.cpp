#include "viewer/workspace.hpp"

#include "app/picture_file.hpp"

#include <cmath>
#include <filesystem>

#include <fmt/format.h>

namespace megatex::viewer {

using window::Point;

namespace {

MegaTextureConfig configFor(const Document& document) {
    MegaTextureConfig config = document.session.textureConfig(document.sample);
    config.loader.previews = true;
    config.loader.wake = window::Window::wake;
    return config;
}

Point centreOf(const Window& frame) {
    return {frame.x + frame.width / 2, frame.y + frame.height / 2};
}

} // namespace

Document::Document(app::Options given, isolation::Workers& workers)
    : options(std::move(given)), session(options, workers) {}

Workspace::Workspace(window::Screen& onScreen, Document& opened)
    : screen(onScreen), document(opened),
      texture(screen.context.host(), document.session.source(), configFor(document)),
      query(document.options.query), wall_(texture), transition_(screen, texture) {
    // A plain grid needs nothing from the files, and stands in until the query has been worked out.
    shown_ = {.columns = query.columns, .gap = query.gap};
    const Window whole = Window::of(screen.size());
    adopt(app::arrange(shown_, document.metadata, {whole.width, whole.height}, document.sample.aspect, {}));
    asked_ = shown_;
    firstNumber_ = screen.frames().retired();
}

Workspace::~Workspace() {
    cancelJob_ = !exporting_;
    if (job_.valid())
        job_.wait();
}

void Workspace::startJob(std::function<Finish(const app::Metadata::OnProgress&)> work) {
    cancelJob_ = false;
    jobProgress = 0;
    job_ = std::async(std::launch::async, [this, work = std::move(work)] {
        return work([this](double done) {
            jobProgress = done;
            if (cancelJob_)
                throw Cancelled();
        });
    });
}

void Workspace::startArranging() {
    asked_ = query;
    edited_ = edited_ || query != document.options.query;
    const Window whole = Window::of(screen.size());
    startJob([this, wanted = query, edited = edited_,
              box = Box{whole.width, whole.height}](const app::Metadata::OnProgress& onProgress) -> Finish {
        try {
            auto scene = std::make_shared<app::Scene>(
                app::arrange(wanted, document.metadata, box, document.sample.aspect, onProgress));
            return [this, wanted, scene] {
                shown_ = wanted;
                queryError.clear();
                adopt(std::move(*scene));
            };
        } catch (const Cancelled&) {
            return [this] { asked_.reset(); };
        } catch (const std::exception& error) {
            // A mistake on the command line ends the program; one in the panel is shown there.
            if (!edited)
                throw;
            return [this, text = std::string(error.what())] { queryError = text; };
        }
    });
}

void Workspace::adopt(app::Scene scene) {
    screen.frames().finish();
    const app::Scene previous = std::exchange(scene_, std::move(scene));
    const WallView previousView = view();
    content_.emplace(texture.device(), scene_.arrangement);
    content_->select(document.selection.bitsOf(*scene_.arrangement));
    focus.reset();
    playback_.reset();
    const Grid& grid = scene_.arrangement->grid();
    camera.setLimits({0, 0, grid.width, grid.height}, screen.size(), 1);
    resetView();
    if (previous.arrangement)
        transition_.start(*previous.arrangement, previousView, *scene_.arrangement, view());
    viewChanged_ = frame_ + 1;
    for (const std::string& note : scene_.notes)
        say(note);
}

bool Workspace::update() {
    using namespace std::chrono_literals;
    bool needed = false;
    if (job_.valid() && job_.wait_for(0s) == std::future_status::ready) {
        exporting_ = false;
        job_.get()();
        needed = true;
    }
    if (job_.valid() && asked_ != query && !exporting_)
        cancelJob_ = true;
    else if (!job_.valid() && std::exchange(exportWanted_, false))
        exportSelection();
    else if (!job_.valid() && asked_ != query)
        startArranging();

    // Zooming ends at 32 pixels to a texel of the image in the middle.
    const Grid& grid = scene_.arrangement->grid();
    if (scene_.arrangement->slotCount() > 0) {
        const std::uint32_t slot = currentSlot(screen.window.cursor()).value_or(0);
        const Window frame = scene_.arrangement->frameOf(slot);
        const double texels = std::max(texture.imageSize(scene_.arrangement->imageOf(slot)).longest(),
                                       screen.size().longest() / 16);
        camera.setLimits({0, 0, grid.width, grid.height}, screen.size(),
                         32 * texels / std::min(frame.width, frame.height));
    }
    needed = play() || needed;
    camera.advance(std::min(std::exchange(sinceUpdate_, {}).seconds(), 0.05));
    const WallView now = view();
    const std::array<double, 5> state{now.left, now.top, now.pixelsPerUnit,
                                      static_cast<double>(screen.size().width),
                                      static_cast<double>(screen.size().height)};
    if (std::exchange(lastView_, state) != state || transition_.running())
        viewChanged_ = frame_ + 1;
    if (!message.empty() && sinceMessage_.seconds() > 5) {
        message.clear();
        needed = true;
    }
    document.session.report(texture);
    return needed || texture.needsFrame(viewChanged_);
}

WallView Workspace::view() const {
    WallView view = camera.view();
    view.background = document.options.background.value_or(view.background);
    return view;
}

std::uint64_t Workspace::record(VkCommandBuffer commands) {
    texture.retire(screen.frames().retired() - std::min(screen.frames().retired(), firstNumber_));
    frame_ = texture.beginFrame(commands, viewChanged_ > frame_ ? Pace::smooth : Pace::eager);
    if (transition_.running()) {
        transition_.record(commands, view().background);
    } else {
        wall_.record(commands, screen.target(), *content_, view(), {0, 0, screen.size()});
        texture.endFrame(commands);
    }
    return firstNumber_ + frame_;
}

void Workspace::resetView() {
    const Grid& grid = scene_.arrangement->grid();
    showAll(false);
    if (const auto& region = document.options.region; region && !edited_)
        camera.show({region->x * grid.width, region->y * grid.height, region->width * grid.width,
                     region->height * grid.height},
                    false);
}

void Workspace::showAll(bool glide) {
    const Grid& grid = scene_.arrangement->grid();
    const Size size = screen.size();
    const double margin = scene_.labels.empty() ? 0 : 0.02 * size.height;
    const double covered = std::min(inset, size.width / 2.0);
    const double scale =
        std::min((size.width - covered - 2 * margin) / grid.width, (size.height - 2 * margin) / grid.height);
    camera.show({grid.width / 2 - (size.width + covered) / 2 / scale,
                 grid.height / 2 - size.height / 2.0 / scale, size.width / scale, size.height / scale},
                glide);
    focus.reset();
}

std::optional<std::uint32_t> Workspace::slotAt(Point pixel) const {
    const Point point = camera.wallAt(pixel);
    return transition_.running() ? std::nullopt : scene_.arrangement->slotAt(point.x, point.y);
}

std::optional<std::uint32_t> Workspace::currentSlot(Point pixel) const {
    const std::optional<std::uint32_t> pointed = focus ? focus : slotAt(pixel);
    return pointed ? pointed : slotAt({screen.size().width / 2.0, screen.size().height / 2.0});
}

Window Workspace::pictureOf(std::uint32_t slot) const {
    const Window frame = scene_.arrangement->frameOf(slot);
    const Size size = texture.imageSize(scene_.arrangement->imageOf(slot));
    if (size.empty() || scene_.arrangement->grid().stretch)
        return frame;
    const double gap = scene_.arrangement->gapAt(std::numeric_limits<double>::infinity());
    const double scale = std::min(std::max(frame.width - gap, 0.01 * frame.width) / size.width,
                                  std::max(frame.height - gap, 0.01 * frame.height) / size.height);
    return {centreOf(frame).x - size.width * scale / 2, centreOf(frame).y - size.height * scale / 2,
            size.width * scale, size.height * scale};
}

void Workspace::fit(std::uint32_t slot) {
    focus = slot;
    camera.show(pictureOf(slot));
}

void Workspace::step(int right, int down) {
    const Arrangement& arrangement = *scene_.arrangement;
    if (arrangement.slotCount() == 0)
        return;
    const std::optional<std::uint32_t> from =
        focus ? focus : slotAt({screen.size().width / 2.0, screen.size().height / 2.0});
    std::uint32_t slot = from.value_or(0);
    const Window frame = arrangement.frameOf(slot);
    if (down != 0)
        slot = arrangement.slotAt(centreOf(frame).x, centreOf(frame).y + down * frame.height).value_or(slot);
    else if (from)
        slot = static_cast<std::uint32_t>(
            std::clamp<std::int64_t>(std::int64_t{slot} + right, 0, arrangement.slotCount() - 1));
    fit(slot);
}

void Workspace::oneToOne(Point pixel) {
    const std::optional<std::uint32_t> slot = slotAt(pixel) ? slotAt(pixel) : currentSlot(pixel);
    const Size size = slot ? texture.imageSize(scene_.arrangement->imageOf(*slot)) : Size();
    if (size.empty())
        return;
    // Whole pixels from the picture's corner, so that each texel lands on one pixel.
    const Window picture = pictureOf(*slot);
    const double scale = size.width / picture.width;
    const Point anchor = camera.wallAt(pixel);
    const auto corner = [&](double start, int texels, int pixels, double at, double cursor) {
        return start + std::round(texels <= pixels ? (texels - pixels) / 2.0
                                                   : std::clamp((at - start) * scale - cursor, 0.0,
                                                                static_cast<double>(texels - pixels))) /
                           scale;
    };
    const Size room = screen.size();
    camera.show({corner(picture.x, size.width, room.width, anchor.x, pixel.x),
                 corner(picture.y, size.height, room.height, anchor.y, pixel.y), room.width / scale,
                 room.height / scale});
    focus = slot;
}

void Workspace::togglePlayback(Point pixel) {
    const std::optional<std::uint32_t> slot = currentSlot(pixel);
    if (playback_ || !slot || !document.session.collection().frameOf(scene_.arrangement->imageOf(*slot))) {
        playback_.reset();
        return;
    }
    focus = slot;
    camera.show(pictureOf(*slot), false);
    playback_ = {*slot, {}};
}

bool Workspace::play() {
    if (!playback_ || !focus)
        return false;
    const Arrangement& arrangement = *scene_.arrangement;
    const app::Collection& collection = document.session.collection();
    const auto first = collection.frameOf(arrangement.imageOf(playback_->firstSlot));
    // It plays for as long as the wall goes on with later frames of the same film.
    const auto dueAt = [&](std::uint32_t slot) -> std::optional<double> {
        const auto frame =
            slot < arrangement.slotCount() && arrangement.imageOf(slot) > arrangement.imageOf(slot - 1)
                ? collection.frameOf(arrangement.imageOf(slot))
                : std::nullopt;
        return frame && frame->end == first->end ? std::optional(frame->seconds - first->seconds)
                                                 : std::nullopt;
    };
    const Ladder& ladder = texture.layout().ladder();
    const Size size = texture.imageSize(arrangement.imageOf(*focus));
    const double shrink = size.empty() ? 1 : size.width / (pictureOf(*focus).width * camera.pixelsPerUnit());
    const int level =
        std::min(size.empty() ? maxLevels
                              : ladder.nativeLevel(size) - static_cast<int>(std::log2(std::max(shrink, 1.0))),
                 ladder.levels - 1);
    constexpr std::uint32_t lookAhead = 8;
    for (std::uint32_t ahead = *focus + 1; ahead <= *focus + lookAhead && dueAt(ahead); ++ahead)
        texture.prefetch(arrangement.imageOf(ahead), level, 4);

    for (std::optional<double> due; (due = dueAt(*focus + 1)) && *due <= playback_->clock.seconds();
         ++*focus) {
        // If decoding falls behind, the film waits for it; it does not rush to catch up.
        if (texture.residentLevel(arrangement.imageOf(*focus + 1)) < level && !texture.settled()) {
            playback_ = {*focus, {}};
            break;
        }
    }
    camera.centreOn(centreOf(arrangement.frameOf(*focus)), false);
    if (!dueAt(*focus + 1))
        playback_.reset();
    return true;
}

void Workspace::selectionChanged() {
    content_->select(document.selection.bitsOf(*scene_.arrangement));
    try {
        document.selection.save();
    } catch (const std::exception& error) {
        say(std::string("The selection could not be kept: ") + error.what());
    }
}

void Workspace::say(std::string text) {
    message = std::move(text);
    sinceMessage_ = {};
}

void Workspace::exportSelection() {
    exportWanted_ = job_.valid();
    if (document.selection.count() == 0)
        say("Nothing is selected");
    if (exportWanted_ || document.selection.count() == 0)
        return;
    exporting_ = true;
    startJob([this, items = document.selection.items(scene_, document.metadata)](
                 const app::Metadata::OnProgress& onProgress) -> Finish {
        std::string outcome;
        try {
            const std::string path = document.options.exportCsv.empty()
                                         ? app::OutputFile::unusedName("megatex-selection", ".csv")
                                         : document.options.exportCsv;
            app::OutputFile::write(path, document.metadata.csv(items, onProgress));
            outcome =
                fmt::format("Wrote {} rows to {}", items.size(), std::filesystem::absolute(path).string());
        } catch (const std::exception& error) {
            outcome = error.what();
        }
        return [this, outcome] { say(outcome); };
    });
}

void Workspace::saveScreenshot() {
    try {
        const std::string path = app::OutputFile::unusedName("megatex-screenshot", ".png");
        Raster pixels = screen.capture([&](VkCommandBuffer commands) {
            wall_.record(commands, screen.target(), *content_, view(), {0, 0, screen.size()});
        });
        app::drawLabels(scene_, view(), {0, 0, pixels.size()}, pixels);
        app::PictureFile(path, pixels.size()).write([&](Rect band) {
            return copyClamped(pixels.view(), band);
        });
        say("Wrote " + std::filesystem::absolute(path).string());
    } catch (const VulkanError&) {
        throw;
    } catch (const std::runtime_error& error) {
        say(error.what());
    }
}

std::string Workspace::renderCommand() const {
    const Grid& grid = scene_.arrangement->grid();
    const WallView now = view();
    app::Options options = document.options;
    options.query = shown_;
    options.size = {static_cast<int>(std::lround(grid.width)), static_cast<int>(std::lround(grid.height))};
    options.region = {now.left / grid.width, now.top / grid.height,
                      screen.size().width / now.pixelsPerUnit / grid.width,
                      screen.size().height / now.pixelsPerUnit / grid.height};
    return app::renderCommand(options);
}

} // namespace megatex::viewer
