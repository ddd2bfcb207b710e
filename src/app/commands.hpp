// One function for each command. Failures are exceptions.
#pragma once

#include "app/console.hpp"
#include "app/options.hpp"

namespace megatex::app {

Exit view(const Options& options);
Exit render(const Options& options);
Exit index(const Options& options);
Exit info(const Options& options);
Exit listCache(const Options& options);
Exit clearCache(const Options& options);

} // namespace megatex::app
