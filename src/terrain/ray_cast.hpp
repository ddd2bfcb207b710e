#pragma once

#include "terrain/survey.hpp"

#include <megatex/vec3.hpp>

#include <functional>
#include <memory>
#include <optional>

namespace megatex::terrain {

/// A tile's samples, in rows of the tile's full size.
using ReadTile = std::function<std::shared_ptr<const std::vector<float>>(int x, int z)>;

/// How many times its `along` a ray goes before it meets the surface. Its x and y are a column and a row.
std::optional<double> castRay(const Survey& survey, const ReadTile& readTile, const Ray& ray);

} // namespace megatex::terrain
