#pragma once

#include "app/options.hpp"

#include <megatex/file_list.hpp>

namespace megatex::app {

struct Inputs {
    FileList files;
    /// The files, in order, that were named themselves and are no images: they may be films.
    std::vector<std::uint32_t> named;
};

/// Throws if an input is missing, there is no file at all, or an output would overwrite one.
Inputs listInputs(const Options& options);

} // namespace megatex::app
