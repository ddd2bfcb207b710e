#include "terrain/frame_block.hpp"

#include "terrain/camera.hpp"
#include "terrain/shadows.hpp"
#include "terrain/survey.hpp"

namespace megatex::terrain {

namespace {

vec2 pairOf(double x, double y) {
    return {static_cast<float>(x), static_cast<float>(y)};
}

vec4 packed(Vec3 v, double w = 0) {
    return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z), static_cast<float>(w)};
}

void setCamera(FrameBlock& block, const Camera& camera, Rect part) {
    const Vec3 corner = camera.rayAt(part.x, part.y);
    block.rayAtCorner = packed(corner, Terrain::nearPlane);
    block.rayAcross = packed(camera.right * (1 / camera.focal));
    block.rayDown = packed(camera.up * (-1 / camera.focal));
    const auto toClip = [&](Vec3 axis, int pixels) {
        return packed((axis - camera.forward * dot(corner, axis)) * (2 * camera.focal / pixels) -
                      camera.forward);
    };
    block.clipX = toClip(camera.right, part.size.width);
    block.clipY = toClip(camera.up * -1, part.size.height);
    block.clipW = packed(camera.forward);
    block.eyeHeight = static_cast<float>(camera.eye.z);
}

/// `origin` is in samples.
void setImagery(FrameBlock& block, const Imagery& imagery, std::array<double, 2> origin) {
    const std::array size{imagery.size.width, imagery.size.height};
    const std::array first{imagery.place.x, imagery.place.y};
    const std::array scale{size[0] / imagery.place.width, size[1] / imagery.place.height};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const double texel = (origin[axis] - first[axis]) * scale[axis];
        block.imageOrigin[axis] = static_cast<std::int32_t>(std::clamp<double>(texel, 0, size[axis]));
        block.imageOffset[axis] = static_cast<float>(texel - block.imageOrigin[axis]);
    }
    block.imageScale = pairOf(scale[0], scale[1]);
    block.imageSize = pairOf(size[0], size[1]);
}

} // namespace

FrameBlock frameBlockOf(const Heightfield& field, const std::optional<Imagery>& imagery,
                        const TerrainView& view, Rect part) {
    const Survey& survey = field.survey();
    const Size samples = field.size();
    const Spacing spacing = field.spacing();
    FrameBlock block{};
    const Camera camera(view);
    setCamera(block, camera, part);

    std::array at{view.eye.x / spacing.east, -view.eye.y / spacing.south};
    if (view.topDown) {
        const std::array step{1.0 * samples.width / view.picture.width,
                              1.0 * samples.height / view.picture.height};
        block.mapStep = pairOf(step[0], step[1]);
        at = {part.x * step[0] - 0.5, part.y * step[1] - 0.5};
    }
    block.originTile = field.atlas().tileOf(std::clamp(at[0], 0.0, samples.width - 1.0),
                                            std::clamp(at[1], 0.0, samples.height - 1.0));
    const std::array origin{1.0 * block.originTile[0] * field.atlas().tileQuads(),
                            1.0 * block.originTile[1] * field.atlas().tileQuads()};
    block.eyeAt = pairOf(at[0] - origin[0], at[1] - origin[1]);
    if (imagery)
        setImagery(block, *imagery, origin);

    block.sun = packed(unit(towardsSun(view.sun) + Vec3{0, 0, riseOfSun(view.sun)}), riseOfSun(view.sun));
    for (int channel = 0; channel < 4 && view.background; ++channel)
        block.background[channel] =
            channel < 3 ? static_cast<float>(channelOf(*view.background, channel)) / 255 : 1;
    // Air as it is near the ground, but thin enough to see a whole continent from above.
    constexpr double clearDay = 120'000;
    const double across = std::hypot(samples.width * spacing.east, samples.height * spacing.south);
    const double altitude = std::max(view.eye.z - field.lowest(), 0.0) * view.exaggeration;
    block.hazeStart = static_cast<float>(1.4 * altitude);
    block.hazeDistance = static_cast<float>(std::max(std::min(clearDay, 10 * across), 20 * altitude));

    block.tiles = {survey.tiles().width, survey.tiles().height};
    block.lastSample = {samples.width - 1, samples.height - 1};
    block.overviewSize = {survey.overviewSize().width, survey.overviewSize().height};
    block.overviewStep = static_cast<float>(survey.overviewStep());
    block.partSize = {part.size.width, part.size.height};
    block.spacing = pairOf(spacing.east, -spacing.south);
    block.exaggeration = static_cast<float>(view.exaggeration);
    block.lowest = static_cast<float>(field.lowest());
    block.highest = static_cast<float>(field.highest());
    block.tileBits = survey.tileBits();
    return block;
}

} // namespace megatex::terrain
