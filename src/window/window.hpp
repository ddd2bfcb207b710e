#pragma once

#include "host/context.hpp"

#include <memory>
#include <string>
#include <variant>
#include <vector>

struct GLFWwindow;

namespace megatex::window {

/// Positions are in the pixels that are drawn, which on a dense display are not the system's points.
struct Point {
    double x = 0;
    double y = 0;
};

/// Keys, buttons and modifiers are GLFW's numbers.
struct KeyEvent {
    int key;
    int modifiers;
    bool down;
};
struct TextEvent {
    char32_t character;
};
struct ButtonEvent {
    int button;
    int modifiers;
    bool down;
};
struct MoveEvent {
    Point to;
};
struct ScrollEvent {
    Point by;
};
struct DropEvent {
    std::vector<std::string> paths;
};
/// The window was resized or uncovered.
struct RedrawEvent {};
using Event = std::variant<KeyEvent, TextEvent, ButtonEvent, MoveEvent, ScrollEvent, DropEvent, RedrawEvent>;

class Window {
public:
    /// An empty size takes most of the screen. `instead` ends the message that is thrown if there is no
    /// display.
    Window(const std::string& title, Size size, const std::string& instead);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;

    /// What a Context needs to draw here.
    host::ContextConfig contextConfig() const;

    /// The events since the last call, waiting up to `seconds` for the first.
    std::vector<Event> events(double seconds);
    /// Ends a wait. Any thread may call it.
    static void wake();

    Size size() const;
    /// Pixels for each point of a standard display.
    float density() const;
    Point cursor() const;
    bool isDown(int key) const;
    bool closing() const;
    void close();
    void setTitle(const std::string& title);
    void toggleFullScreen();
    void setClipboard(const std::string& text);
    const char* clipboard() const;

private:
    void listen();
    Point inPixels(Point point) const;

    std::shared_ptr<GLFWwindow> window_;
    std::vector<Event> events_;
    Rect windowed_;
};

} // namespace megatex::window
