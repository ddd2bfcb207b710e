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

template <typename Enum, const auto& Names>
Enum parseName(const std::string& text) {
    const auto* found = std::ranges::find(Names, CLI::detail::to_lower(text));
    if (found == Names.end())
        throw std::invalid_argument("expected " + CLI::detail::join(Names, ", "));
    return static_cast<Enum>(found - Names.begin());
}

double parsePositive(std::string_view text) {
    const double number = parseNumbers(text, 1, "a number")[0];
    if (number <= 0)
        throw std::invalid_argument("expected a number above 0");
    return number;
}

Vec3 parsePoint(std::string_view text) {
    const std::vector<double> n =
        parseNumbers(text, 3, "X,Y,Z: the terrain's own coordinates, and metres of height");
    return {n[0], n[1], n[2]};
}

Sun parseSun(std::string_view text) {
    const std::vector<double> n = parseNumbers(text, 2, "AZIMUTH,ELEVATION in degrees, such as 315,45");
    return {n[0], n[1]};
}

std::array<double, 2> parseRange(std::string_view text) {
    const std::vector<double> n = parseNumbers(text, 2, "LOW,HIGH in metres, such as 0,2500");
    return {n[0], n[1]};
}

double parseUnit(const std::string& text) {
    for (const auto& [name, metres] : {std::pair("m", 1.0), {"ft", 0.3048}, {"us-ft", 1200.0 / 3937}})
        if (CLI::detail::to_lower(text) == name)
            return metres;
    return parsePositive(text);
}

std::vector<int> parseBands(std::string_view text) {
    constexpr const char* form = "one band's number, or three, such as 4,3,2";
    std::vector<int> bands;
    for (const double number : parseNumbers(text, text.find(',') == std::string_view::npos ? 1 : 3, form)) {
        if (number < 1 || number > UINT16_MAX || number != std::floor(number))
            throw std::invalid_argument(std::string("expected ") + form);
        bands.push_back(static_cast<int>(number));
    }
    return bands;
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
        value("--background", "'#RRGGBB'", options_.background, parseColor,
              command_ == Command::terrain ? "In place of the sky" : "Behind and between images");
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
        value("--layout", "NAME", query.layout, parseName<Layout, layoutNames>,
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

    Parser& elevation() {
        ElevationConfig& config = options_.terrain.elevation;
        app_.add_option("DEM", options_.inputs, "Elevation files, or folders of them; several form a mosaic")
            ->required()
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
            ->type_name("");
        repeated("--imagery", "FILE", options_.terrain.imagery,
                 "A picture to drape, or a folder of them; repeatable");
        value("--bands", "R,G,B", options_.terrain.bands, parseBands,
              "The imagery's bands to show, counted from 1");
        value("--range", "LOW,HIGH", config.range, parseRange,
              "The metres at black and at white, for a PNG or raw file");
        value("--samples", "WxH", config.samples, parseSize, "The size of a raw file that is not square");
        value("--spacing", "METRES", config.spacing, parsePositive,
              "Between samples, for a file without coordinates");
        value("--rgb", "NAME", config.rgb, parseName<RgbHeights, rgbNames>,
              "How colours hold heights: terrain-rgb or terrarium");
        value("--unit", "UNIT", config.unit, parseUnit,
              "Of the heights: m, ft, us-ft, or a number of metres");
        app_.add_option("--crs", config.crs,
                        "The coordinate system of files that name none, such as EPSG:4326")
            ->type_name("CODE");
        return *this;
    }

    Parser& camera() {
        TerrainOptions& terrain = options_.terrain;
        value("--eye", "X,Y,Z", terrain.eye, parsePoint,
              "In the terrain's own coordinates, with the true height in metres");
        value("--target", "X,Y,Z", terrain.target, parsePoint, "What the eye looks at, likewise");
        value("--fov", "DEGREES", terrain.view.fov, parsePositive, "The vertical field of view (default 40)");
        value("--exaggeration", "FACTOR", terrain.view.exaggeration, parsePositive, "Of heights (default 1)");
        value("--sun", "AZIMUTH,ELEVATION", terrain.view.sun, parseSun,
              "In degrees, clockwise from north and above the horizon (default 290,32)");
        app_.add_flag("--top-down", terrain.view.topDown, "A map, north up, that fills the picture")
            ->excludes("--eye", "--target");
        app_.add_option("--heights", terrain.heights,
                        "Write the true height at each pixel as floats, with no window")
            ->type_name("FILE.tif");
        return picture();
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
    Parser(app, options, Command::terrain, "terrain", "Fly over elevation data, or write a picture of it")
        .elevation()
        .output("A .png, .jpg, .tif or .webp file, in place of the window", false)
        .camera()
        .streaming();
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
    try {
        options.terrain.view.check();
    } catch (const std::invalid_argument& error) {
        throw UsageError(error.what());
    }
    return options;
}

} // namespace megatex::app
