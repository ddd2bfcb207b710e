#include <megatex/glsl.hpp>

#include "layout/text.hpp"

// Generated from shaders/megatex: one string for each file.
#include "glsl_text.inc"

namespace megatex {

GlslSlots glslSlots(const GlslOptions& options) {
    const auto define = [](const char* name, const auto& value) {
        return text("#define MEGA_", name, ' ', value, '\n');
    };
    const Bindings& bindings = options.bindings;
    const std::string declarations = text(
        define("SET", options.set), define("ATLAS_BINDING", bindings.atlas),
        define("SHAPE_BINDING", bindings.shape), define("PAGES_BINDING", bindings.pages),
        define("INDEX_BINDING", bindings.index), define("FEEDBACK_BINDING", bindings.feedback),
        define("SHAPE_BLOCK", options.shapeBlock), define("PAGES_BLOCK", options.pagesBlock),
        define("INDEX_BLOCK", options.indexBlock), define("FEEDBACK_BLOCK", options.feedbackBlock),
        options.earlyFragmentTests ? define("EARLY_FRAGMENT_TESTS", 1) : "", constantsGlsl, declarationsGlsl);
    const std::string functions = text(entriesGlsl, pyramidGlsl, filtersGlsl);
    const std::string fragment = text(requestsGlsl, derivativesGlsl);
    const std::string vertex = declarations + functions;
    return {{"declarations", declarations}, {"functions", functions},
            {"fragment", fragment},         {"vertex", vertex},
            {"all", vertex + fragment},     {"compute", vertex + requestsGlsl}};
}

GlslSlots glslSlots(const MegaTextureLayout& layout, const GlslOptions& options) {
    GlslSlots slots = glslSlots(options);
    slots.insert({{"imageCount", std::to_string(layout.imageCount())},
                  {"levels", std::to_string(layout.levels())},
                  {"atlasEdge", std::to_string(layout.atlasEdge())},
                  {"basePageWidth", std::to_string(layout.pageSize(0).width)},
                  {"basePageHeight", std::to_string(layout.pageSize(0).height)},
                  {"topPageWidth", std::to_string(layout.ladder().top.width)},
                  {"topPageHeight", std::to_string(layout.ladder().top.height)}});
    return slots;
}

} // namespace megatex
