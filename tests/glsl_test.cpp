// The slots and include files, compiled and reflected with no device.
#include "support/basics.hpp"

#include <megatex/glsl.hpp>

#include <nlohmann/json.hpp>

namespace megatex::test {
namespace {

const std::string anyStageCalls =
    "vec4 c = megaSampleResident(1u, vec2(0.5)) + megaAverageColor(1u) + megaSampleEntry(megaEntry(1u), "
    "vec2(0.0)) +"
    "vec4(megaOutgoingEntry(1u)) + vec4(megaSrgbToLinear(vec3(megaAspect(1u))), megaResidentLevel(1u));"
    "c.x += float(megaImageCount + megaResidentBit + megaLevelShift + megaLayerMask + megaFadeShift + "
    "megaEntryStride + megaPages[0].x);"
    "c.y += float(megaLevels + megaAtlasEdge + megaTopPageWidth + megaTopPageHeight + megaBasePageWidth);";
const std::string requestCalls =
    "megaRequest(1u, 2); c += megaTextureGrad(1u, c.xy, c.xy, c.zw) + float(megaWanted[0]);";
const std::string derivativeCalls = "c += megaTexture(1u, c.xy) + megaSampleOnly(1u, c.xy) + megaTexture(1u, "
                                    "ivec2(9), c.xy); megaRequestOnly(1u, c.xy);"
                                    "c.x += float(megaLevelForPixels(megaScreenPixels(c.xy)) + "
                                    "megaLevelForPixels(1u, megaScreenPixels(1u, c.xy)));";

/// "name set.binding", with " writable" for a buffer that is, for each resource in binding order.
std::string reflect(const std::string& stage, const std::string& prelude, const std::string& body,
                    std::string* assembly = nullptr) {
    const TempFolder folder;
    writeFile(folder / ("s." + stage), "#version 450\n" + prelude + "\nvoid main() {" + body + "}\n");
    const Outcome compiled = shell("cd " + folder / "" + " && glslangValidator -V -H -I" +
                                   shellWord(MEGATEX_SOURCE_DIR "/shaders") + " s." + stage + " -o s.spv");
    if (compiled.status != 0)
        return compiled.out;
    if (assembly != nullptr)
        *assembly = compiled.out;
    const auto json = nlohmann::json::parse(shell("spirv-cross " + folder / "s.spv" + " --reflect").out);
    std::map<int, std::string> found;
    for (const char* kind : {"textures", "ubos", "ssbos"})
        for (const auto& r : json.value(kind, nlohmann::json::array()))
            found[r["binding"]] =
                r["name"].get<std::string>() + " " + r["set"].dump() + "." + r["binding"].dump() +
                (kind == std::string("ssbos") && !r.value("readonly", false) ? " writable; " : "; ");
    std::string text;
    for (const auto& [binding, line] : found)
        text += line;
    return text;
}

const std::string readOnly = "megaAtlas 0.0; MegaShape 0.1; MegaPages 0.2; MegaIndex 0.3; ";
const std::string withFeedback = readOnly + "MegaFeedback 0.4 writable; ";

TEST(Glsl, EveryStageCanReadWithNoWritableBuffer) {
    const GlslSlots slots = glslSlots();
    EXPECT_EQ(slots.at("vertex"), slots.at("declarations") + slots.at("functions"));
    for (const char* stage : {"vert", "frag", "comp", "tesc"})
        EXPECT_EQ(
            reflect(stage,
                    slots.at("vertex") + (stage == std::string("tesc") ? "layout(vertices = 3) out;" : ""),
                    anyStageCalls),
            readOnly)
            << stage;
    EXPECT_EQ(reflect("vert", slots.at("declarations"), ""), readOnly);
}

TEST(Glsl, FragmentAndComputeCanRequest) {
    const GlslSlots slots = glslSlots();
    EXPECT_EQ(slots.at("all"), slots.at("vertex") + slots.at("fragment"));
    EXPECT_EQ(reflect("frag", slots.at("all"), anyStageCalls + requestCalls + derivativeCalls), withFeedback);
    EXPECT_EQ(reflect("comp", slots.at("compute"), anyStageCalls + requestCalls), withFeedback);
}

TEST(Glsl, IncludeFilesMatchTheSlots) {
    const auto include = [](const std::string& name) {
        return "#extension GL_GOOGLE_include_directive : require\n#include \"megatex/" + name + ".glsl\"";
    };
    EXPECT_EQ(reflect("vert", include("vertex"), anyStageCalls), readOnly);
    EXPECT_EQ(reflect("comp", include("compute"), anyStageCalls + requestCalls), withFeedback);
    EXPECT_EQ(reflect("frag", include("all"), anyStageCalls + requestCalls + derivativeCalls), withFeedback);
}

TEST(Glsl, TheHostChoosesSetBindingsNamesAndEarlyTests) {
    std::string assembly;
    EXPECT_EQ(reflect("frag", glslSlots({3, {9, 8, 7, 6, 5}, "A", "B", "C", "D", true}).at("all"),
                      anyStageCalls + requestCalls, &assembly),
              "D 3.5 writable; C 3.6; B 3.7; A 3.8; megaAtlas 3.9; ");
    EXPECT_TRUE(contains(assembly, "EarlyFragmentTests"));
}

TEST(Glsl, NumbersComeFromTheLayoutAndCodeDoesNot) {
    GlslSlots slots = glslSlots(MegaTextureLayout(
        {.imageCount = 77, .levels = 4, .atlasEdge = 4096, .topPageWidth = 1920, .topPageHeight = 798}));
    for (const auto& [name, text] : glslSlots())
        EXPECT_EQ(slots.extract(name).mapped(), text);
    EXPECT_EQ(slots, (GlslSlots{{"imageCount", "77"},
                                {"levels", "4"},
                                {"atlasEdge", "4096"},
                                {"basePageWidth", "240"},
                                {"basePageHeight", "100"},
                                {"topPageWidth", "1920"},
                                {"topPageHeight", "798"}}));
}

} // namespace
} // namespace megatex::test
