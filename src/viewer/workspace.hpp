#pragma once

#include "viewer/selection.hpp"
#include "viewer/transition.hpp"
#include "window/camera.hpp"

#include <future>

namespace megatex::viewer {

/// What is read from the inputs before a wall can be shown. It needs no window.
struct Document {
    Document(app::Options given, isolation::Workers& workers);

    const app::Options options;
    app::Session session;
    const app::Collection::Sample sample = session.collection().sample();
    app::Metadata metadata{options, session};
    Selection selection{options, session.collection()};
};

/// A document on screen, and everything that the user can do with it.
class Workspace {
public:
    Workspace(window::Screen& onScreen, Document& opened);
    ~Workspace();
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    /// Advances the camera, playback and background work. Returns whether a frame is needed.
    bool update();
    /// Returns the frame's number.
    std::uint64_t record(VkCommandBuffer commands);
    bool transitioning() const { return transition_.running(); }
    bool working() const { return job_.valid(); }

    void showAll(bool glide = true);
    /// The whole wall, or at first what --region names.
    void resetView();
    void fit(std::uint32_t slot);
    /// Moves the focus to its neighbour in a direction.
    void step(int right, int down);
    void oneToOne(window::Point pixel);
    void togglePlayback(window::Point pixel);
    bool playing() const { return playback_.has_value(); }
    void stopPlayback() { playback_.reset(); }

    std::optional<std::uint32_t> slotAt(window::Point pixel) const;
    /// Call it after changing document.selection.
    void selectionChanged();

    void exportSelection();
    void saveScreenshot();
    std::string renderCommand() const;
    /// Shown for a few seconds.
    void say(std::string text);

    const app::Scene& scene() const { return scene_; }
    WallView view() const;
    std::uint64_t framesDrawn() const { return frame_; }

    window::Screen& screen;
    Document& document;
    MegaTexture texture;
    window::Camera camera;
    /// Change it, and the wall follows.
    app::Query query;
    std::optional<std::uint32_t> focus;
    /// The width that the panel covers.
    double inset = 0;
    std::string message;
    /// Why the query cannot be shown.
    std::string queryError;
    std::atomic<double> jobProgress = 0;

private:
    struct Playback {
        std::uint32_t firstSlot = 0;
        app::Stopwatch clock;
    };

    /// Runs `work` on another thread, then what it returns on this one.
    using Finish = std::function<void()>;
    void startJob(std::function<Finish(const app::Metadata::OnProgress&)> work);
    void startArranging();
    void adopt(app::Scene scene);
    bool play();
    /// The part of its frame that an image covers.
    Window pictureOf(std::uint32_t slot) const;
    std::optional<std::uint32_t> currentSlot(window::Point pixel) const;

    Wall wall_;
    Transition transition_;
    app::Scene scene_;
    std::optional<WallContent> content_;
    /// What the scene shows, and what was last asked for.
    app::Query shown_;
    std::optional<app::Query> asked_;
    /// Whether the user has changed the query that the command line gave.
    bool edited_ = false;
    bool exportWanted_ = false;
    bool exporting_ = false;
    std::optional<Playback> playback_;
    app::Stopwatch sinceUpdate_;
    app::Stopwatch sinceMessage_;
    /// The screen numbers frames on from earlier documents.
    std::uint64_t firstNumber_ = 0;
    std::uint64_t frame_ = 0;
    std::uint64_t viewChanged_ = 1;
    std::array<double, 5> lastView_{};
    std::atomic<bool> cancelJob_ = false;
    std::future<Finish> job_;
    window::FrameGuard guard_{screen};
};

} // namespace megatex::viewer
