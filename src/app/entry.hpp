#pragma once

#include "app/console.hpp"
#include "app/options.hpp"

#include <functional>

namespace megatex::app {

/// All of main() but the commands: parses the options, runs, and turns exceptions into messages and a status.
int runProgram(int count, const char* const* arguments, const std::function<Exit(const Options&)>& run);

/// Replaces this process with the program of that name in its own folder.
[[noreturn]] void handOverTo(const char* program, char** arguments);

} // namespace megatex::app
