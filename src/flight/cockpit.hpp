#pragma once

#include "flight/landscape.hpp"
#include "flight/pilot.hpp"
#include "window/screen.hpp"

namespace megatex::flight {

/// The terrain window's mouse, keys and read-outs.
class Cockpit {
public:
    Cockpit(window::Screen& screen, const Landscape& landscape, const app::Options& options);

    const TerrainView& view() const { return view_; }

    /// The screen within the view's picture. A map keeps its shape, and leaves margins.
    Rect part() const;

    void handle(const window::Event& event);
    /// Flies while keys are held, and returns whether any are.
    bool advance();
    /// Makes this frame's ImGui calls.
    void layOut(const Terrain& terrain);

private:
    enum class Gesture : std::uint8_t { none, orbit, drag, look };

    void fitScreen();
    void onCharacter(char32_t character);
    void onButton(const window::ButtonEvent& button);
    void onMove(window::Point to);
    /// In the terrain's own coordinates.
    std::string textOf(Vec3 point) const;
    std::string command() const;

    window::Screen& screen_;
    const Landscape& landscape_;
    const app::Options& options_;
    TerrainView view_;
    Pilot pilot_;
    window::Point cursor_;
    Gesture gesture_ = Gesture::none;
    std::optional<app::Stopwatch> sinceStep_;
    std::string notice_ = "? for help";
    bool showsHelp_ = false;
    bool showsStatistics_ = false;
};

} // namespace megatex::flight
