#include "app/options.hpp"

#include "app/console.hpp"
#include "app/values.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace megatex::app {

namespace {

std::string userFolder(const char* variable, const char* inHome) {
    // The XDG specification has relative paths ignored.
    if (const char* base = std::getenv(variable); base != nullptr && base[0] == '/')
        return std::string(base) + "/megatex";
    const char* home = std::getenv("HOME");
    return home != nullptr && home[0] != '\0' ? std::string(home) + inHome + "/megatex" : "";
}

std::vector<std::string> splitAtCommas(const std::string& text) {
    return CLI::detail::split(text, ',');
}

std::array<std::string, 2> parseColumnPair(const std::string& text) {
    const std::vector<std::string> names = splitAtCommas(text);
    if (names.size() != 2)
        throw std::invalid_argument("expected two columns, such as x,y");
    return {names[0], names[1]};
}

Layout parseLayout(const std::string& text) {
    const auto* found = std::ranges::find(layoutNames, CLI::detail::to_lower(text));
    if (found == layoutNames.end())
        throw std::invalid_argument("expected " + CLI::detail::join(layoutNames, ", "));
    return static_cast<Layout>(found - layoutNames.begin());
}

/// Adds options to one subcommand.
class Parser {
public:
    Parser(CLI::App& parent, Options& options, Command command, const char* name, const char* description)
        : app_(*parent.add_subcommand(name, description)), options_(options), command_(command) {
        app_.callback([&options, command] { options.command = command; });
        app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    }

    Parser& inputs() {
        app_.add_option("INPUT", options_.inputs, "Folders, images, films, or - for paths on standard input")
            ->required()
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
            ->type_name("");
        if constexpr (MEGATEX_FILM) {
            app_.add_option("--every", options_.frames.every, "Of a film, only every Nth frame")
                ->check(CLI::Range(1U, maxImages).description(""))
                ->type_name("N");
            value("--from", "TIME", options_.frames.from, parseFilmTime,
                  "Of a film, only frames from this time on, such as 1:30");
            value("--to", "TIME", options_.frames.to, parseFilmTime,
                  "Of a film, only frames before this time");
        }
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

    Parser& choice() {
        Query& query = options_.query;
        repeated("--metadata", "FILE", options_.metadata,
                 "A CSV or TSV table with a row for each image; repeatable");
        app_.add_option("--encoding", options_.encoding, "Of tables with no byte-order mark (default UTF-8)")
            ->type_name("NAME");
        value("--sort", "COL[:desc],...", query.sort, splitAtCommas, "Order by these columns");
        repeated("--filter", "EXPR", query.filters,
                 "Only where 'COL=VALUE', 'COL>VALUE' or 'COL<VALUE'; repeatable");
        app_.add_option("--search", query.search, "Only where the path or a table's cell holds this text")
            ->type_name("TEXT");
        return *this;
    }

    Parser& exporting(const char* description) {
        app_.add_option("--export", options_.exportCsv, description)->type_name("FILE.csv");
        return *this;
    }

    Parser& wall() {
        Query& query = options_.query;
        choice().picture();
        value("--layout", "NAME", query.layout, parseLayout,
              "grid, rows, groups, histogram, scatter or barcode");
        app_.add_option("--group", query.group, "The column for groups and histogram")->type_name("COL");
        value("--xy", "COL,COL", query.xy, parseColumnPair, "The columns for scatter (default x,y)");
        app_.add_flag("--snap", query.snap, "Move scattered images to nearby free cells");
        // These options would mean nothing to a grid.
        app_.callback([&app = app_, &query, &options = options_, command = command_] {
            options.command = command;
            if (app.count("--layout") == 0 && app.count("--xy") + app.count("--snap") > 0)
                query.layout = Layout::scatter;
            else if (app.count("--layout") == 0 && !query.group.empty())
                query.layout = Layout::groups;
        });
        app_.add_option("--columns", options_.query.columns,
                        "Images in a row (default: whatever makes them largest)")
            ->check(CLI::Range(1U, maxImages).description(""))
            ->type_name("N");
        const auto parseGap = [](std::string_view text) {
            const double gap = parseNumbers(text, 1, "a number of pixels")[0];
            if (gap < 0)
                throw std::invalid_argument("expected 0 or more pixels");
            return gap;
        };
        value("--gap", "PX", options_.query.gap, parseGap, "Between images");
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
    void repeated(const char* name, const char* form, std::vector<std::string>& target,
                  const char* description) {
        app_.add_option(name, target, description)
            ->allow_extra_args(false)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
            ->type_name(form);
    }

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
    Command command_;
};

} // namespace

std::optional<Options> parseOptions(int count, const char* const* arguments) {
    Options options;
    options.cache = userFolder("XDG_CACHE_HOME", "/.cache");
    options.state = userFolder("XDG_STATE_HOME", "/.local/state");
    CLI::App app("Draws millions of images from one fixed budget of GPU memory.", "megatex");
    app.set_version_flag("--version", "megatex " MEGATEX_VERSION);
    app.require_subcommand(1);
    Parser(app, options, Command::view, "view", "Open the wall in a window")
        .inputs()
        .wall()
        .streaming()
        .exporting("On closing, write the selection with every column");
    Parser(app, options, Command::render, "render", "Write the wall as a picture")
        .inputs()
        .output("A .png, .jpg, .tif or .webp file, or .dzi for Deep Zoom tiles", true)
        .wall()
        .streaming();
    Parser(app, options, Command::index, "index", "Fill the cache ahead of time").inputs().streaming();
    Parser(app, options, Command::info, "info", "List the images in wall order, with their sizes")
        .inputs()
        .json()
        .choice()
        .exporting("Also write the list with every column")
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
    if (options.frames.to <= options.frames.from)
        throw UsageError("--to must be later than --from");
    return options;
}

} // namespace megatex::app
