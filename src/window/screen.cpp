#include "window/screen.hpp"

#include <cmath>
#include <cstring>

#include <GLFW/glfw3.h>

#include "overlay_fragment.spv.h"
#include "overlay_vertex.spv.h"

namespace megatex::window {

namespace {

constexpr float fontPixels = 16;

struct Push {
    ImVec2 screen;
    Size fontSize;
};

void applyStyle(float density) {
    ImGuiStyle style;
    ImGui::StyleColorsDark(&style);
    style.WindowRounding = style.PopupRounding = 8;
    style.FrameRounding = style.GrabRounding = 5;
    style.WindowBorderSize = 0;
    style.WindowPadding = {12, 10};
    style.FramePadding = {8, 4};
    style.ItemSpacing = {8, 6};
    const ImVec4 accent{1, 0.73F, 0.19F, 1};
    style.Colors[ImGuiCol_WindowBg] = style.Colors[ImGuiCol_PopupBg] = {0.11F, 0.11F, 0.125F, 0.95F};
    style.Colors[ImGuiCol_TextDisabled] = {0.62F, 0.62F, 0.66F, 1};
    style.Colors[ImGuiCol_CheckMark] = style.Colors[ImGuiCol_PlotHistogram] = accent;
    for (const ImGuiCol first : {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header})
        for (int state = 0; state < 3; ++state)
            style.Colors[first + state] = {1, 1, 1, 0.08F + 0.07F * static_cast<float>(state)};
    style.ScaleAllSizes(density);
    ImGui::GetStyle() = style;
}

} // namespace

Screen::Screen(const std::string& title, Size size, const std::string& instead)
    : window(title, size, instead), context(window.contextConfig()),
      imgui_(ImGui::CreateContext(), ImGui::DestroyContext),
      pass_(context.device(), {.colors = {VK_FORMAT_R8G8B8A8_UNORM}, .clears = false}),
      clearingPass_(context.device(), {{VK_FORMAT_R8G8B8A8_UNORM}}),
      geometry_(context.device(), gpu::Memory::upload, VK_SHADER_STAGE_VERTEX_BIT),
      fontLayout_(context.device(), VK_SHADER_STAGE_FRAGMENT_BIT, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}),
      pipeline_(context.device(), pass_,
                {overlay_vertex,
                 overlay_fragment,
                 {geometry_.layout(), *fontLayout_},
                 sizeof(Push),
                 VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
                 true}),
      swapchain_(context) {
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.ConfigInputTextCursorBlink = false;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    constexpr std::array keys{GLFW_KEY_TAB,   GLFW_KEY_LEFT,    GLFW_KEY_RIGHT,     GLFW_KEY_UP,
                              GLFW_KEY_DOWN,  GLFW_KEY_PAGE_UP, GLFW_KEY_PAGE_DOWN, GLFW_KEY_HOME,
                              GLFW_KEY_END,   GLFW_KEY_INSERT,  GLFW_KEY_DELETE,    GLFW_KEY_BACKSPACE,
                              GLFW_KEY_SPACE, GLFW_KEY_ENTER,   GLFW_KEY_ESCAPE,    GLFW_KEY_KP_ENTER,
                              GLFW_KEY_A,     GLFW_KEY_C,       GLFW_KEY_V,         GLFW_KEY_X,
                              GLFW_KEY_Y,     GLFW_KEY_Z};
    static_assert(keys.size() == ImGuiKey_COUNT);
    std::ranges::copy(keys, io.KeyMap);
    io.ClipboardUserData = &window;
    io.GetClipboardTextFn = [](void* self) { return static_cast<Window*>(self)->clipboard(); };
    io.SetClipboardTextFn = [](void* self, const char* text) {
        static_cast<Window*>(self)->setClipboard(text);
    };
    events(0);
}

std::vector<Event> Screen::events(double seconds) {
    std::vector<Event> events = window.events(seconds);
    waiting_.insert(waiting_.end(), events.begin(), events.end());
    if (swapchain_.resize(window.size())) {
        target_.emplace(context.device(), size());
        framebuffer_ = pass_.framebuffer({target_->view()}, size());
        events.emplace_back(RedrawEvent());
    }
    // Windows that size themselves take a frame to measure and one to place.
    if (!events.empty() || !waiting_.empty())
        framesToSettle_ = 3;
    return events;
}

void Screen::feed(const Event& event) {
    ImGuiIO& io = ImGui::GetIO();
    if (const auto* key = std::get_if<KeyEvent>(&event); key != nullptr && key->key >= 0) {
        io.KeysDown[key->key] = key->down;
        io.KeyCtrl = (key->modifiers & GLFW_MOD_CONTROL) != 0;
        io.KeyShift = (key->modifiers & GLFW_MOD_SHIFT) != 0;
    } else if (const auto* typed = std::get_if<TextEvent>(&event)) {
        fonts_.need(typed->character);
        io.AddInputCharacter(typed->character);
    } else if (const auto* button = std::get_if<ButtonEvent>(&event);
               button != nullptr && button->button < ImGuiMouseButton_COUNT) {
        io.MouseDown[button->button] = button->down;
    } else if (const auto* move = std::get_if<MoveEvent>(&event)) {
        io.MousePos = {static_cast<float>(move->to.x), static_cast<float>(move->to.y)};
    } else if (const auto* scroll = std::get_if<ScrollEvent>(&event)) {
        io.MouseWheel += static_cast<float>(scroll->by.y);
    }
}

const char* Screen::text(std::string_view text) {
    fonts_.need(text);
    return (text_ = text).c_str();
}

void Screen::prepareFonts() {
    if (!fonts_.outdated() && density_ == window.density())
        return;
    density_ = window.density();
    applyStyle(density_);
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    fonts_.build(atlas, std::round(fontPixels * density_));
    unsigned char* coverage = nullptr;
    atlas.GetTexDataAsAlpha8(&coverage, &fontSize_.width, &fontSize_.height);
    frames().finish();
    font_ = {context.device(), static_cast<VkDeviceSize>(fontSize_.area()),
             VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, gpu::Memory::upload};
    std::memcpy(font_.mapped(), coverage, font_.size());
    fontSet_ = {context.device(), fontLayout_, {font_}};
}

void Screen::beginPass(VkCommandBuffer commands, std::optional<Pixel> clearTo) const {
    const auto channel = [&](int c) { return static_cast<float>(channelOf(clearTo.value_or(0), c)) / 255; };
    (clearTo ? clearingPass_ : pass_)
        .begin(commands, *framebuffer_, size(), {{channel(0), channel(1), channel(2), 1}});
}

void Screen::recordOverlay(VkCommandBuffer commands) {
    const ImDrawData& data = *ImGui::GetDrawData();
    if (data.TotalIdxCount == 0)
        return;
    ++overlays_;
    geometry_.retire(overlays_ - std::min<std::uint64_t>(overlays_, Swapchain::inFlight),
                     [](const FrameBuffers::Block&) {});
    const std::size_t vertexBytes = data.TotalVtxCount * sizeof(ImDrawVert);
    const FrameBuffers::Block& block =
        geometry_.lend(overlays_, vertexBytes + data.TotalIdxCount * sizeof(ImDrawIdx));
    beginPass(commands);
    pipeline_.bind(commands, {*block.set, *fontSet_}, Push{data.DisplaySize, fontSize_});
    vkCmdBindIndexBuffer(commands, *block.buffer, vertexBytes,
                         sizeof(ImDrawIdx) == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
    int vertices = 0;
    int indices = 0;
    for (const ImDrawList* list : std::span(data.CmdLists, static_cast<std::size_t>(data.CmdListsCount))) {
        std::ranges::copy(list->VtxBuffer, reinterpret_cast<ImDrawVert*>(block.buffer.mapped()) + vertices);
        std::ranges::copy(list->IdxBuffer,
                          reinterpret_cast<ImDrawIdx*>(block.buffer.mapped() + vertexBytes) + indices);
        for (const ImDrawCmd& draw : list->CmdBuffer) {
            const ImVec4& box = draw.ClipRect;
            const Rect part = clip({static_cast<int>(box.x),
                                    static_cast<int>(box.y),
                                    {static_cast<int>(box.z - box.x), static_cast<int>(box.w - box.y)}},
                                   size());
            if (part.size.empty())
                continue;
            const VkRect2D scissor{{part.x, part.y}, gpu::extentOf(part.size)};
            vkCmdSetScissor(commands, 0, 1, &scissor);
            vkCmdDrawIndexed(commands, draw.ElemCount, 1, indices + draw.IdxOffset,
                             vertices + static_cast<int>(draw.VtxOffset), 0);
        }
        vertices += list->VtxBuffer.Size;
        indices += list->IdxBuffer.Size;
    }
    pass_.end(commands);
}

void Screen::frame(const std::function<void()>& layOut,
                   const std::function<std::uint64_t(VkCommandBuffer)>& draw) {
    if (!target_)
        return;
    // A frame gets at most one change of a button, or of a key that edits text.
    const auto changesState = [](const Event& event) {
        const auto* key = std::get_if<KeyEvent>(&event);
        return std::holds_alternative<ButtonEvent>(event) ||
               (key != nullptr && (key->key >= GLFW_KEY_ESCAPE || (key->modifiers & GLFW_MOD_CONTROL) != 0));
    };
    auto end = std::ranges::find_if(waiting_, changesState);
    end += end == waiting_.begin() && end != waiting_.end() ? 1 : 0;
    std::for_each(waiting_.begin(), end, [&](const Event& event) { feed(event); });
    waiting_.erase(waiting_.begin(), end);
    prepareFonts();

    const auto now = std::chrono::steady_clock::now();
    ImGuiIO& io = ImGui::GetIO();
    io.DeltaTime =
        std::clamp(std::chrono::duration<float>(now - std::exchange(lastFrame_, now)).count(), 1e-4F, 0.1F);
    io.DisplaySize = {static_cast<float>(size().width), static_cast<float>(size().height)};
    ImGui::NewFrame();
    layOut();
    ImGui::Render();
    swapchain_.present([&](VkCommandBuffer commands) {
        const std::uint64_t number = draw(commands);
        recordOverlay(commands);
        return Swapchain::Drawn{target_->image(), number};
    });
    frameMilliseconds_ =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - now).count();
    framesToSettle_ -= framesToSettle_ > 0 ? 1 : 0;
}

void Screen::showMessage(const std::string& message, Pixel background) {
    const auto layOut = [&] {
        beginCorner("message", {0.5F, 0.5F});
        ImGui::TextUnformatted(text(message));
        ImGui::End();
    };
    frame(layOut, [&](VkCommandBuffer commands) {
        beginPass(commands, background);
        pass_.end(commands);
        return 0;
    });
}

Raster Screen::capture(const std::function<void(VkCommandBuffer)>& draw) {
    host::Readback readback(context.device(), size());
    frames().run([&](VkCommandBuffer commands) {
        draw(commands);
        readback.record(commands, target_->image(), size());
    });
    return copyClamped(readback.pixels(), {0, 0, size()});
}

void beginCorner(const char* name, ImVec2 where, bool interactive) {
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float margin = ImGui::GetStyle().WindowPadding.x;
    ImGui::SetNextWindowPos(
        {margin + where.x * (screen.x - 2 * margin), margin + where.y * (screen.y - 2 * margin)},
        ImGuiCond_Always, where);
    ImGui::Begin(name, nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_AlwaysAutoResize |
                     ImGuiWindowFlags_NoFocusOnAppearing | (interactive ? 0 : ImGuiWindowFlags_NoInputs));
}

void showHelp(std::span<const std::array<const char*, 2>> lines) {
    beginCorner("help", {0.5F, 0.5F});
    for (const auto& [keys, meaning] : lines) {
        ImGui::TextColored(ImGui::GetStyle().Colors[ImGuiCol_CheckMark], "%s", keys);
        ImGui::SameLine(13 * ImGui::GetFontSize());
        ImGui::TextUnformatted(meaning);
    }
    ImGui::End();
}

} // namespace megatex::window
