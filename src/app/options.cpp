#include "app/options.hpp"

#include "app/console.hpp"
#include "app/values.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace megatex::app {

namespace {

std::string defaultCache() {
    // The XDG specification has relative paths ignored.
    if (const char* base = std::getenv("XDG_CACHE_HOME"); base != nullptr && base[0] == '/')
        return std::string(base) + "/megatex";
    const char* home = std::getenv("HOME");
    return home != nullptr && home[0] != '\0' ? std::string(home) + "/.cache/megatex" : "";
}

/// Adds options to one subcommand.
class Parser {
public:
    Parser(CLI::App& parent, Options& options, Command command, const char* name, const char* description)
        : app_(*parent.add_subcommand(name, description)), options_(options) {
        app_.callback([&options, command] { options.command = command; });
        app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    }

    Parser& inputs() {
        app_.add_option("INPUT", options_.inputs, "Folders, images, films, or - for paths on standard input")
            ->required()
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
            ->type_name("");
        app_.add_flag("-0,--null", options_.nulSeparated, "Paths on standard input and output end in NUL");
        return *this;
    }

    Parser& cacheFolder() {
        app_.add_option("--cache", options_.cache, "The cache's folder (default $XDG_CACHE_HOME/megatex)")
            ->type_name("DIR");
        return *this;
    }

    Parser& streaming() {
        cacheFolder();
        value("--cache-limit", "SIZE", options_.cacheLimit, parseBytes,
              "The most disk space for the cache (default 16G)");
        value("--memory", "SIZE", options_.memory, parseBytes,
              "The most GPU memory for atlas, tables and feedback (default 256M)");
        app_.add_flag("--exact", options_.exact, "No lossy step between the decoded source and the picture");
        app_.add_option("--stats", options_.stats, "Write counts and timings as JSON")->type_name("FILE");
        return *this;
    }

    Parser& picture() {
        value("--size", "WxH", options_.size, parseSize, "Of the picture or window");
        value("--background", "'#RRGGBB'", options_.background, parseColor, "Behind and between images");
        return *this;
    }

    Parser& wall() {
        picture();
        app_.add_option("--columns", options_.columns,
                        "Images in a row (default: whatever makes them largest)")
            ->check(CLI::Range(1U, maxImages).description(""))
            ->type_name("N");
        const auto parseGap = [](std::string_view text) {
            const double gap = parseNumbers(text, 1, "a number of pixels")[0];
            if (gap < 0)
                throw std::invalid_argument("expected 0 or more pixels");
            return gap;
        };
        value("--gap", "PX", options_.gap, parseGap, "Between images");
        value("--region", "X,Y,W,H", options_.region, parseRegion,
              "Only this part of the picture, as fractions of it");
        return *this;
    }

    Parser& output(const char* description, bool required) {
        app_.add_option("-o,--output", options_.output, description)->required(required)->type_name("FILE");
        return *this;
    }

    Parser& json() {
        app_.add_flag("--json", options_.json, "As JSON");
        return *this;
    }

private:
    template <typename Target, typename Parse>
    void value(const char* name, const char* form, Target& target, Parse parse, const char* description) {
        const auto store = [name, &target, parse](const std::string& text) {
            try {
                target = parse(text);
            } catch (const std::invalid_argument& error) {
                throw UsageError(std::string(name) + " '" + text + "': " + error.what());
            }
        };
        app_.add_option_function<std::string>(name, store, description)->type_name(form);
    }

    CLI::App& app_;
    Options& options_;
};

} // namespace

std::optional<Options> parseOptions(int count, const char* const* arguments) {
    Options options;
    options.cache = defaultCache();
    CLI::App app("Draws millions of images from one fixed budget of GPU memory.", "megatex");
    app.set_version_flag("--version", "megatex " MEGATEX_VERSION);
    app.require_subcommand(1);
    Parser(app, options, Command::view, "view", "Open the wall in a window").inputs().wall().streaming();
    Parser(app, options, Command::render, "render", "Write the wall as a picture")
        .inputs()
        .output("A .png, .jpg, .tif or .webp file, or .dzi for Deep Zoom tiles", true)
        .wall()
        .streaming();
    Parser(app, options, Command::index, "index", "Fill the cache ahead of time").inputs().streaming();
    Parser(app, options, Command::info, "info", "List the images in wall order, with their sizes")
        .inputs()
        .json()
        .cacheFolder();
    CLI::App& cache = *app.add_subcommand("cache", "Show or remove what is cached")->require_subcommand(1);
    Parser(cache, options, Command::listCache, "list", "Show what is cached").cacheFolder();
    Parser(cache, options, Command::clearCache, "clear", "Remove everything cached").cacheFolder();

    try {
        app.parse(count, arguments);
    } catch (const CLI::Success& success) {
        app.exit(success);
        return std::nullopt;
    } catch (const CLI::ParseError& error) {
        const bool named = !app.get_subcommands().empty();
        throw UsageError(
            named ? error.what() + ("; see megatex " + app.get_subcommands().front()->get_name() + " --help")
                  : "name a command, as in 'megatex view FOLDER'; see megatex --help");
    }
    return options;
}

} // namespace megatex::app
