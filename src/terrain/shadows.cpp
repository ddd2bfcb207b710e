#include "terrain/shadows.hpp"

#include "terrain/camera.hpp"
#include "terrain/lattice.hpp"
#include "terrain/survey.hpp"

namespace megatex::terrain {

Vec3 towardsSun(const Sun& sun) {
    return {std::sin(radians(sun.azimuth)), std::cos(radians(sun.azimuth)), 0};
}

double riseOfSun(const Sun& sun) {
    return std::tan(radians(std::clamp(sun.elevation, 0.01, 89.99)));
}

std::vector<std::uint32_t> shadedOverview(const Heightfield& field, const Sun& sun, double exaggeration) {
    const Survey& survey = field.survey();
    const Size size = survey.overviewSize();
    const auto lowest = static_cast<float>(field.lowest());
    constexpr auto top = static_cast<float>(overviewHole - 1);
    const float scale = top / std::max(static_cast<float>(field.highest()) - lowest, 1e-6F);

    // Line by line away from the sun, each taking its shadow from the one before.
    const double across = towardsSun(sun).x / field.spacing().east;
    const double down = -towardsSun(sun).y / field.spacing().south;
    const bool byRows = std::abs(down) >= std::abs(across);
    const double major = byRows ? down : across;
    const double shift = (byRows ? across : down) / std::abs(major);
    const auto drop =
        static_cast<float>(survey.overviewStep() / std::abs(major) * riseOfSun(sun) / exaggeration * scale);
    const int lines = byRows ? size.height : size.width;
    const int length = byRows ? size.width : size.height;
    const int whole = shift < 0 ? -1 : 0;
    const auto share = static_cast<float>(shift - whole);

    std::vector<std::uint32_t> words(survey.overview().size());
    // With one more at each end, where nothing casts a shadow.
    std::vector<float> before(static_cast<std::size_t>(length) + 2);
    std::vector<float> shadow(before.size());
    for (int step = 0; step < lines; ++step) {
        const int line = major < 0 ? step : lines - 1 - step;
        for (int i = 0; i < length; ++i) {
            const int index = byRows ? line * size.width + i : i * size.width + line;
            const float height = survey.overview()[index];
            const float ground = std::isnan(height) ? 0 : std::clamp((height - lowest) * scale, 0.0F, top);
            const float cast = before[i + 1 + whole] * (1 - share) + before[i + 2 + whole] * share - drop;
            shadow[i + 1] = std::max(ground, cast);
            words[index] =
                (std::isnan(height) ? overviewHole : static_cast<std::uint32_t>(std::lrint(ground))) |
                static_cast<std::uint32_t>(shadow[i + 1]) << 16U;
        }
        std::swap(before, shadow);
    }
    return words;
}

} // namespace megatex::terrain
