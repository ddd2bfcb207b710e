#include "window/fonts.hpp"

#include <algorithm>

#include <imgui_internal.h>

namespace megatex::window {

namespace {

const char* textOf(FcPattern* font, const char* property) {
    FcChar8* text = nullptr;
    return FcPatternGetString(font, property, 0, &text) == FcResultMatch ? reinterpret_cast<const char*>(text)
                                                                         : "";
}

/// ImGui reads plain outlines only.
bool isUsable(FcPattern* font) {
    FcBool colored = FcFalse;
    FcPatternGetBool(font, FC_COLOR, 0, &colored);
    const std::string_view format = textOf(font, FC_FONTFORMAT);
    const std::string_view file = textOf(font, FC_FILE);
    return colored == FcFalse && (format == "TrueType" || format == "CFF") &&
           file.find(".woff") == std::string_view::npos;
}

} // namespace

Fonts::Fonts() {
    const std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)> sans(
        FcNameParse(reinterpret_cast<const FcChar8*>("sans-serif")), FcPatternDestroy);
    FcConfigSubstitute(nullptr, sans.get(), FcMatchPattern);
    FcDefaultSubstitute(sans.get());
    FcResult result = FcResultMatch;
    candidates_.reset(FcFontSort(nullptr, sans.get(), FcTrue, nullptr, &result));
    for (char32_t character = ' '; character < 0x180; ++character)
        need(character);
    need("…×·");
}

void Fonts::need(char32_t character) {
    if (character > IM_UNICODE_CODEPOINT_MAX || character < ' ' || !known_.insert(character).second)
        return;
    for (int i = 0; candidates_ && i < candidates_->nfont; ++i) {
        FcCharSet* characters = nullptr;
        FcPatternGetCharSet(candidates_->fonts[i], FC_CHARSET, 0, &characters);
        if (FcCharSetHasChar(characters, character) != FcFalse && isUsable(candidates_->fonts[i])) {
            ranges_[i].insert(ranges_[i].begin(), 2, static_cast<ImWchar>(character));
            outdated_ = true;
            return;
        }
    }
}

void Fonts::need(std::string_view text) {
    while (!text.empty()) {
        unsigned character = 0;
        text.remove_prefix(std::clamp<std::size_t>(
            ImTextCharFromUtf8(&character, text.data(), text.data() + text.size()), 1, text.size()));
        need(char32_t{character});
    }
}

void Fonts::build(ImFontAtlas& atlas, float pixels) {
    atlas.Clear();
    // ImGui reads the ranges when it builds, and wants a 0 after them.
    std::map<int, std::vector<ImWchar>> ended = ranges_;
    for (auto& [candidate, ranges] : ended) {
        ranges.push_back(0);
        ImFontConfig config;
        config.MergeMode = !atlas.Fonts.empty();
        config.OversampleH = config.OversampleV = 2;
        FcPatternGetInteger(candidates_->fonts[candidate], FC_INDEX, 0, &config.FontNo);
        config.FontNo &= 0xffff;
        atlas.AddFontFromFileTTF(textOf(candidates_->fonts[candidate], FC_FILE), pixels, &config,
                                 ranges.data());
    }
    atlas.Build();
    outdated_ = false;
}

} // namespace megatex::window
