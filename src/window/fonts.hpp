#pragma once

#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include <fontconfig/fontconfig.h>
#include <imgui.h>

namespace megatex::window {

/// Dear ImGui's font, put together from the system's fonts as characters turn up.
class Fonts {
public:
    Fonts();

    /// Notes the characters of some UTF-8 text.
    void need(std::string_view text);
    void need(char32_t character);
    bool outdated() const { return outdated_; }
    void build(ImFontAtlas& atlas, float pixels);

private:
    /// The user's sans-serif font, then its fallbacks.
    std::unique_ptr<FcFontSet, decltype(&FcFontSetDestroy)> candidates_{nullptr, FcFontSetDestroy};
    std::set<char32_t> known_;
    /// By candidate: pairs of first and last character.
    std::map<int, std::vector<ImWchar>> ranges_;
    bool outdated_ = true;
};

} // namespace megatex::window
