#include "flight/cockpit.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

namespace megatex::flight {

namespace {

constexpr std::array<std::array<const char*, 2>, 14> help{{{"Drag", "Orbit the ground under the cursor"},
                                                           {"Right drag", "Move the ground"},
                                                           {"Shift drag", "Look around"},
                                                           {"Wheel", "Go nearer or further"},
                                                           {"W A S D, arrows", "Fly; faster with Shift"},
                                                           {"Q E", "Sink and climb"},
                                                           {"[ ]", "Turn the sun"},
                                                           {", .", "Lower and raise the sun"},
                                                           {"- +", "Exaggerate less and more"},
                                                           {"T", "Switch to the map and back"},
                                                           {"0", "Return to the first view"},
                                                           {"C", "Copy the command for this picture"},
                                                           {"F, O", "Full screen, statistics"},
                                                           {"Ctrl+Q", "Quit"}}};

} // namespace

Cockpit::Cockpit(window::Screen& screen, const Landscape& landscape, const app::Options& options)
    : screen_(screen), landscape_(landscape), options_(options), view_(landscape.view(screen.size())),
      pilot_(*landscape.field(), view_), cursor_(screen.window.cursor()) {
    fitScreen();
}

void Cockpit::fitScreen() {
    if (!screen_.size().empty())
        view_.picture = view_.topDown ? landscape_.mapWithin(screen_.size()) : screen_.size();
}

Rect Cockpit::part() const {
    const Size screen = screen_.size();
    return {(view_.picture.width - screen.width) / 2, (view_.picture.height - screen.height) / 2, screen};
}

void Cockpit::handle(const window::Event& event) {
    if (const auto* typed = std::get_if<window::TextEvent>(&event)) {
        onCharacter(typed->character);
    } else if (const auto* button = std::get_if<window::ButtonEvent>(&event)) {
        onButton(*button);
    } else if (const auto* move = std::get_if<window::MoveEvent>(&event)) {
        onMove(move->to);
    } else if (const auto* scroll = std::get_if<window::ScrollEvent>(&event);
               scroll != nullptr && !view_.topDown) {
        pilot_.approach(cursor_.x, cursor_.y, std::pow(0.85, scroll->by.y));
    } else if (const auto* key = std::get_if<window::KeyEvent>(&event); key != nullptr && key->down) {
        if (key->key == GLFW_KEY_ESCAPE)
            showsHelp_ = showsStatistics_ = false;
        if (key->key == GLFW_KEY_Q && (key->modifiers & GLFW_MOD_CONTROL) != 0)
            screen_.window.close();
    }
    fitScreen();
}

void Cockpit::onCharacter(char32_t character) {
    Sun& sun = view_.sun;
    switch (character < 0x80 ? std::tolower(static_cast<int>(character)) : 0) {
    case '[':
    case ']':
        sun.azimuth = std::fmod(sun.azimuth + (character == '[' ? 350 : 10), 360);
        notice_ = fmt::format("Sun from {:g}°", sun.azimuth);
        break;
    case ',':
    case '.':
        sun.elevation = std::clamp(sun.elevation + (character == ',' ? -3 : 3), 2.0, 90.0);
        notice_ = fmt::format("Sun {:g}° high", sun.elevation);
        break;
    case '-':
    case '+':
    case '=':
        view_.exaggeration = std::clamp(view_.exaggeration * (character == '-' ? 0.8 : 1.25), 0.01, 1e4);
        notice_ = fmt::format("Heights times {:.3g}", view_.exaggeration);
        break;
    case 't':
        view_.topDown = !view_.topDown;
        break;
    case '0':
        view_ = landscape_.view(screen_.size());
        break;
    case 'c':
        screen_.window.setClipboard(command());
        notice_ = "Copied the command for this picture";
        break;
    case 'f':
        screen_.window.toggleFullScreen();
        break;
    case 'o':
        showsStatistics_ = !showsStatistics_;
        break;
    case '?':
        showsHelp_ = !showsHelp_;
        break;
    default:
        break;
    }
}

void Cockpit::onButton(const window::ButtonEvent& button) {
    gesture_ = Gesture::none;
    if (!button.down || view_.topDown)
        return;
    notice_.clear();
    pilot_.grab(cursor_.x, cursor_.y);
    if (button.button != GLFW_MOUSE_BUTTON_LEFT)
        gesture_ = Gesture::drag;
    else
        gesture_ = (button.modifiers & GLFW_MOD_SHIFT) != 0 ? Gesture::look : Gesture::orbit;
}

void Cockpit::onMove(window::Point to) {
    if (gesture_ == Gesture::orbit)
        pilot_.orbit(to.x - cursor_.x, to.y - cursor_.y);
    else if (gesture_ == Gesture::look)
        pilot_.look(to.x - cursor_.x, to.y - cursor_.y);
    else if (gesture_ == Gesture::drag)
        pilot_.drag(to.x, to.y);
    cursor_ = to;
}

bool Cockpit::advance() {
    const auto held = [&](int key, int other) {
        return screen_.window.isDown(key) || screen_.window.isDown(other) ? 1.0 : 0.0;
    };
    const Vec3 way{held(GLFW_KEY_D, GLFW_KEY_RIGHT) - held(GLFW_KEY_A, GLFW_KEY_LEFT),
                   held(GLFW_KEY_W, GLFW_KEY_UP) - held(GLFW_KEY_S, GLFW_KEY_DOWN),
                   held(GLFW_KEY_E, GLFW_KEY_PAGE_UP) - held(GLFW_KEY_Q, GLFW_KEY_PAGE_DOWN)};
    if (way == Vec3() || view_.topDown || held(GLFW_KEY_LEFT_CONTROL, GLFW_KEY_RIGHT_CONTROL) > 0) {
        sinceStep_.reset();
        return false;
    }
    const double seconds = sinceStep_ ? std::min(sinceStep_->seconds(), 0.2) : 1.0 / 60;
    sinceStep_.emplace();
    pilot_.fly(way * (seconds * (1 + 3 * held(GLFW_KEY_LEFT_SHIFT, GLFW_KEY_RIGHT_SHIFT))));
    return true;
}

std::string Cockpit::textOf(Vec3 point) const {
    const ElevationSource& source = landscape_.source();
    const Vec3 own = source.fromTerrain(point);
    // To about a tenth of a metre.
    const int decimals = std::clamp(
        static_cast<int>(std::lround(1 - std::log10(-source.grid().transform[5] / source.spacing().south))),
        0, 12);
    return fmt::format("{:.{}f}, {:.{}f}   {:.1f} m", own.x, decimals, own.y, decimals, own.z);
}

std::string Cockpit::command() const {
    app::Options now = options_;
    now.size = view_.picture;
    now.terrain.view = view_;
    now.terrain.eye = landscape_.source().fromTerrain(view_.eye);
    now.terrain.target = landscape_.source().fromTerrain(view_.target);
    return app::terrainCommand(now);
}

void Cockpit::layOut(const Terrain& terrain) {
    const auto say = [&](const char* name, ImVec2 where, const std::string& text) {
        if (text.empty())
            return;
        window::beginCorner(name, where);
        ImGui::TextUnformatted(screen_.text(text));
        ImGui::End();
    };
    if (const std::optional<Vec3> ground = pilot_.groundAt(cursor_.x + part().x, cursor_.y + part().y))
        say("position", {0, 1}, textOf(*ground));
    const double pyramid = landscape_.pyramidProgress();
    say("notice", {1, 1},
        pyramid >= 0 ? fmt::format("Reading the imagery: {:.0f}%", 100 * pyramid) : notice_);
    if (showsStatistics_) {
        const TerrainStats stats = terrain.stats();
        say("statistics", {1, 0},
            fmt::format("{:.1f} ms a frame\n{} triangles\n{} on the GPU{}", screen_.frameMilliseconds(),
                        stats.triangles, app::byteCount(stats.gpuBytes),
                        terrain.overBudget() ? ", too little for this view" : ""));
    }
    if (showsHelp_)
        window::showHelp(help);
}

} // namespace megatex::flight
