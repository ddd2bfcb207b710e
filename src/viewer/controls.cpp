#include "viewer/controls.hpp"

#include <cmath>

#include <GLFW/glfw3.h>

namespace megatex::viewer {

using window::Point;

Controls::Controls(Workspace& workspace)
    : showsPanel(!workspace.document.options.metadata.empty()), work_(workspace),
      cursor_(workspace.screen.window.cursor()) {}

std::span<const std::array<const char*, 2>> Controls::help() {
    static constexpr auto lines = std::to_array<std::array<const char*, 2>>(
        {{"Drag, Shift+arrows", "Pan"},
         {"Wheel, + and -", "Zoom"},
         {"Double-click, Enter", "Fit an image"},
         {"Arrows", "Step to the next image"},
         {"0 and 1", "The whole wall, and 1:1"},
         {"Space", "Play or pause a film"},
         {"Click, X", "Select or deselect an image"},
         {"Shift+drag, Ctrl+drag", "Select by box, by lasso (right button deselects)"},
         {"Ctrl+A, Esc, Ctrl+Z", "Select all, none, undo"},
         {"E", "Export the selection as CSV"},
         {"S", "Save a screenshot"},
         {"C", "Copy the render command"},
         {"Tab", "Sort, group, filter and search"},
         {"O", "Levels, memory and frame time"},
         {"F", "Full screen"},
         {"Q", "Quit"}});
    return lines;
}

Point Controls::centre() const {
    return {work_.screen.size().width / 2.0, work_.screen.size().height / 2.0};
}

bool Controls::overPanel() const {
    const bool inside = cursor_.x >= panelArea.x && cursor_.y >= panelArea.y &&
                        cursor_.x < panelArea.x + panelArea.width &&
                        cursor_.y < panelArea.y + panelArea.height;
    return showsPanel && (inside || ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup));
}

void Controls::handle(const window::Event& event) {
    const bool typing = ImGui::GetIO().WantTextInput;
    if (const auto* move = std::get_if<window::MoveEvent>(&event)) {
        onMove(move->to);
    } else if (const auto* button = std::get_if<window::ButtonEvent>(&event)) {
        onButton(*button);
    } else if (const auto* scroll = std::get_if<window::ScrollEvent>(&event);
               scroll != nullptr && !overPanel()) {
        work_.camera.zoom(std::pow(1.25, scroll->by.y), cursor_);
        work_.camera.pan({scroll->by.x * 60, 0}, true);
        work_.focus = work_.playing() ? work_.focus : std::nullopt;
    } else if (const auto* key = std::get_if<window::KeyEvent>(&event);
               key != nullptr && key->down && !typing) {
        onKey(*key);
    } else if (const auto* text = std::get_if<window::TextEvent>(&event); text != nullptr && !typing) {
        onCharacter(text->character);
    }
}

void Controls::copyCommand() {
    work_.screen.window.setClipboard(work_.renderCommand());
    work_.say("Copied the render command");
}

void Controls::clearSelection() {
    work_.document.selection.clear();
    work_.selectionChanged();
}

void Controls::onCharacter(char32_t character) {
    Selection& selection = work_.document.selection;
    switch (character < 128 ? std::tolower(static_cast<int>(character)) : 0) {
    case '+':
    case '=':
        return work_.camera.zoom(1.5, centre());
    case '-':
        return work_.camera.zoom(1 / 1.5, centre());
    case '0':
        work_.stopPlayback();
        return work_.showAll();
    case '1':
        return work_.oneToOne(cursor_);
    case ' ':
        return work_.togglePlayback(cursor_);
    case 'x':
        if (const std::optional<std::uint32_t> slot = work_.focus ? work_.focus : work_.slotAt(cursor_)) {
            const std::uint32_t image = work_.scene().arrangement->imageOf(*slot);
            selection.set({&image, 1}, !selection.has(image));
        }
        return work_.selectionChanged();
    case 'e':
        return work_.exportSelection();
    case 's':
        return work_.saveScreenshot();
    case 'c':
        return copyCommand();
    case 'f':
        return work_.screen.window.toggleFullScreen();
    case 'q':
        return work_.screen.window.close();
    case 'o':
        showsStatistics = !showsStatistics;
        return;
    case '?':
        showsHelp = !showsHelp;
        return;
    default:
        return;
    }
}

void Controls::onKey(const window::KeyEvent& key) {
    const int right = (key.key == GLFW_KEY_RIGHT ? 1 : 0) - (key.key == GLFW_KEY_LEFT ? 1 : 0);
    const int down = (key.key == GLFW_KEY_DOWN ? 1 : 0) - (key.key == GLFW_KEY_UP ? 1 : 0);
    const bool control = (key.modifiers & GLFW_MOD_CONTROL) != 0;
    const Arrangement& arrangement = *work_.scene().arrangement;
    if (right != 0 || down != 0) {
        work_.stopPlayback();
        if ((key.modifiers & GLFW_MOD_SHIFT) != 0)
            work_.camera.pan({-right * centre().y / 2, -down * centre().y / 2}, true);
        else
            work_.step(right, down);
    } else if (const std::optional<std::uint32_t> slot = work_.slotAt(cursor_);
               key.key == GLFW_KEY_ENTER && slot) {
        work_.fit(*slot);
    } else if (key.key == GLFW_KEY_TAB) {
        showsPanel = !showsPanel;
    } else if (key.key == GLFW_KEY_ESCAPE && !std::exchange(showsHelp, false)) {
        clearSelection();
    } else if (control && key.key == GLFW_KEY_A) {
        std::vector<std::uint32_t> images(arrangement.slotCount());
        for (std::uint32_t i = 0; i < images.size(); ++i)
            images[i] = arrangement.imageOf(i);
        work_.document.selection.set(images, true);
        work_.selectionChanged();
    } else if (control && key.key == GLFW_KEY_Z) {
        work_.document.selection.undo();
        work_.selectionChanged();
    }
}

void Controls::onButton(const window::ButtonEvent& button) {
    if (button.down && !overPanel()) {
        gesture_ = (button.modifiers & GLFW_MOD_SHIFT) != 0     ? Gesture::box
                   : (button.modifiers & GLFW_MOD_CONTROL) != 0 ? Gesture::lasso
                                                                : Gesture::press;
        path_ = {cursor_};
    } else if (!button.down) {
        const bool primary = button.button == GLFW_MOUSE_BUTTON_LEFT;
        if (gesture_ != Gesture::none && gesture_ != Gesture::pan && path_.size() == 1 && primary)
            click();
        else if (gesture_ == Gesture::box || gesture_ == Gesture::lasso)
            finishOutline(primary);
        gesture_ = Gesture::none;
    }
}

void Controls::onMove(Point to) {
    const Point from = std::exchange(cursor_, to);
    // A hand moves a little during a click.
    const bool moved = gesture_ != Gesture::none && std::hypot(to.x - path_.back().x, to.y - path_.back().y) >
                                                        4 * work_.screen.window.density();
    if (gesture_ == Gesture::pan) {
        work_.camera.pan({to.x - from.x, to.y - from.y}, false);
    } else if (moved && gesture_ == Gesture::press) {
        gesture_ = Gesture::pan;
        work_.stopPlayback();
        work_.focus.reset();
        work_.camera.pan({to.x - path_[0].x, to.y - path_[0].y}, false);
    } else if (moved) {
        path_.push_back(to);
    }
}

void Controls::click() {
    const std::optional<std::uint32_t> slot = work_.slotAt(cursor_);
    const bool twice = slot && std::exchange(lastClicked_, slot) == slot && sinceClick_.seconds() < 0.4;
    sinceClick_ = {};
    if (!slot)
        return;
    // The second click of two takes back the first.
    const std::uint32_t image = work_.scene().arrangement->imageOf(*slot);
    work_.document.selection.set({&image, 1}, !work_.document.selection.has(image));
    work_.selectionChanged();
    if (twice) {
        lastClicked_.reset();
        work_.fit(*slot);
    }
}

std::vector<Point> Controls::outline() const {
    if (gesture_ == Gesture::box)
        return {path_[0], {cursor_.x, path_[0].y}, cursor_, {path_[0].x, cursor_.y}};
    return gesture_ == Gesture::lasso ? path_ : std::vector<Point>();
}

void Controls::finishOutline(bool adds) {
    Outline onWall;
    for (const Point pixel : outline())
        onWall.push_back({work_.camera.wallAt(pixel).x, work_.camera.wallAt(pixel).y});
    const Arrangement& arrangement = *work_.scene().arrangement;
    std::vector<std::uint32_t> images = slotsWithin(arrangement, onWall);
    std::ranges::transform(images, images.begin(),
                           [&](std::uint32_t slot) { return arrangement.imageOf(slot); });
    work_.document.selection.set(images, adds);
    work_.selectionChanged();
}

} // namespace megatex::viewer
