#include "window/window.hpp"

#include <GLFW/glfw3.h>

namespace megatex::window {

Window::Window(const std::string& title, Size size, const std::string& instead) {
    if (glfwInit() == GLFW_FALSE)
        throw std::runtime_error("no display to open a window on; " + instead);
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "megatex");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "megatex");
    if (size.empty()) {
        GLFWmonitor* monitor = glfwGetPrimaryMonitor();
        const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
        size = mode != nullptr ? Size{mode->width * 4 / 5, mode->height * 4 / 5} : Size{1280, 800};
    }
    window_.reset(glfwCreateWindow(size.width, size.height, title.c_str(), nullptr, nullptr),
                  [](GLFWwindow*) { glfwTerminate(); });
    if (!window_)
        throw std::runtime_error("the display refused a window; " + instead);
    listen();
}

void Window::listen() {
    static constexpr auto self = [](GLFWwindow* window) {
        return static_cast<Window*>(glfwGetWindowUserPointer(window));
    };
    static constexpr auto post = [](GLFWwindow* window, Event event) {
        self(window)->events_.push_back(std::move(event));
    };
    GLFWwindow* window = window_.get();
    glfwSetWindowUserPointer(window, this);
    glfwSetKeyCallback(window, [](GLFWwindow* w, int key, int, int action, int modifiers) {
        post(w, KeyEvent{key, modifiers, action != GLFW_RELEASE});
    });
    glfwSetCharCallback(window, [](GLFWwindow* w, unsigned character) { post(w, TextEvent{character}); });
    glfwSetMouseButtonCallback(window, [](GLFWwindow* w, int button, int action, int modifiers) {
        post(w, ButtonEvent{button, modifiers, action == GLFW_PRESS});
    });
    glfwSetCursorPosCallback(
        window, [](GLFWwindow* w, double x, double y) { post(w, MoveEvent{self(w)->inPixels({x, y})}); });
    glfwSetScrollCallback(window, [](GLFWwindow* w, double x, double y) { post(w, ScrollEvent{{x, y}}); });
    glfwSetDropCallback(window, [](GLFWwindow* w, int count, const char** paths) {
        post(w, DropEvent{{paths, paths + count}});
    });
    glfwSetWindowRefreshCallback(window, [](GLFWwindow* w) { post(w, RedrawEvent()); });
    glfwSetFramebufferSizeCallback(window, [](GLFWwindow* w, int, int) { post(w, RedrawEvent()); });
}

host::ContextConfig Window::contextConfig() const {
    host::ContextConfig config;
    std::uint32_t count = 0;
    const char** extensions = glfwGetRequiredInstanceExtensions(&count);
    config.instanceExtensions.assign(extensions, extensions + count);
    config.makeSurface = [window = window_.get()](VkInstance instance) {
        VkSurfaceKHR surface = VK_NULL_HANDLE;
        gpu::check(glfwCreateWindowSurface(instance, window, nullptr, &surface),
                   "connecting Vulkan to the window");
        return surface;
    };
    return config;
}

std::vector<Event> Window::events(double seconds) {
    if (seconds > 0 && events_.empty())
        glfwWaitEventsTimeout(seconds);
    else
        glfwPollEvents();
    return std::exchange(events_, {});
}

void Window::wake() {
    glfwPostEmptyEvent();
}

Size Window::size() const {
    Size size;
    glfwGetFramebufferSize(window_.get(), &size.width, &size.height);
    return size;
}

float Window::density() const {
    float scale = 1;
    glfwGetWindowContentScale(window_.get(), &scale, nullptr);
    return std::max(scale, 1.0F);
}

Point Window::inPixels(Point point) const {
    int width = 0;
    glfwGetWindowSize(window_.get(), &width, nullptr);
    const double scale = width > 0 ? static_cast<double>(size().width) / width : 1;
    return {point.x * scale, point.y * scale};
}

Point Window::cursor() const {
    Point point;
    glfwGetCursorPos(window_.get(), &point.x, &point.y);
    return inPixels(point);
}

bool Window::isDown(int key) const {
    return glfwGetKey(window_.get(), key) == GLFW_PRESS;
}

bool Window::closing() const {
    return glfwWindowShouldClose(window_.get()) != GLFW_FALSE;
}

void Window::close() {
    glfwSetWindowShouldClose(window_.get(), GLFW_TRUE);
}

void Window::setTitle(const std::string& title) {
    glfwSetWindowTitle(window_.get(), title.c_str());
}

void Window::toggleFullScreen() {
    GLFWwindow* window = window_.get();
    if (glfwGetWindowMonitor(window) != nullptr) {
        glfwSetWindowMonitor(window, nullptr, windowed_.x, windowed_.y, windowed_.size.width,
                             windowed_.size.height, GLFW_DONT_CARE);
        return;
    }
    glfwGetWindowPos(window, &windowed_.x, &windowed_.y);
    glfwGetWindowSize(window, &windowed_.size.width, &windowed_.size.height);
    // The monitor under the window's centre.
    int count = 0;
    GLFWmonitor** monitors = glfwGetMonitors(&count);
    for (int i = count - 1; i >= 0; --i) {
        int x = 0;
        int y = 0;
        glfwGetMonitorPos(monitors[i], &x, &y);
        const GLFWvidmode* mode = glfwGetVideoMode(monitors[i]);
        x = windowed_.x + windowed_.size.width / 2 - x;
        y = windowed_.y + windowed_.size.height / 2 - y;
        if (i == 0 || (x >= 0 && y >= 0 && x < mode->width && y < mode->height)) {
            glfwSetWindowMonitor(window, monitors[i], 0, 0, mode->width, mode->height, mode->refreshRate);
            return;
        }
    }
}

void Window::setClipboard(const std::string& text) {
    glfwSetClipboardString(window_.get(), text.c_str());
}

const char* Window::clipboard() const {
    const char* text = glfwGetClipboardString(window_.get());
    return text != nullptr ? text : "";
}

} // namespace megatex::window
