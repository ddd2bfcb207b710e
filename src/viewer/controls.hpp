#pragma once

#include "viewer/workspace.hpp"

namespace megatex::viewer {

/// Turns the mouse and the keyboard into a Workspace's actions.
class Controls {
public:
    explicit Controls(Workspace& workspace);

    void handle(const window::Event& event);

    /// The box or lasso being drawn, in pixels.
    std::vector<window::Point> outline() const;
    window::Point cursor() const { return cursor_; }
    bool dragging() const { return gesture_ != Gesture::none; }
    void copyCommand();
    void clearSelection();

    bool showsPanel = false;
    bool showsHelp = false;
    bool showsStatistics = false;
    /// Set by the panel: where the mouse belongs to it.
    Window panelArea;

    static std::span<const std::array<const char*, 2>> help();

private:
    enum class Gesture : std::uint8_t { none, press, pan, box, lasso };

    void onKey(const window::KeyEvent& key);
    void onCharacter(char32_t character);
    void onButton(const window::ButtonEvent& button);
    void onMove(window::Point to);
    void click();
    void finishOutline(bool adds);
    bool overPanel() const;
    window::Point centre() const;

    Workspace& work_;
    window::Point cursor_;
    Gesture gesture_ = Gesture::none;
    std::vector<window::Point> path_;
    std::optional<std::uint32_t> lastClicked_;
    app::Stopwatch sinceClick_;
};

/// The panel, the hovered image's details, the labels, and the notices in the corners.
class Panel {
public:
    Panel(Workspace& workspace, Controls& controls);

    /// Makes this frame's ImGui calls.
    void layOut();

private:
    void queryWidgets();
    void actions();
    void problems();
    void details(std::uint32_t slot);
    void labels();
    void status();
    void statistics();
    bool columnChoice(const char* label, std::string& column, const char* none);

    Workspace& work_;
    Controls& controls_;
    std::array<char, 256> search_{};
    std::array<char, 256> filter_{};
};

} // namespace megatex::viewer
