#include "app/commands.hpp"
#include "app/decoding.hpp"
#include "app/output_file.hpp"
#include "viewer/controls.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace megatex::app {

namespace {

using viewer::Document;

constexpr double busyWait = 0.05;
constexpr double idleWait = 0.25;

/// The window answers while a large folder is listed. Closing it ends that as Ctrl-C would.
std::unique_ptr<Document> awaitDocument(window::Screen& screen,
                                        std::future<std::unique_ptr<Document>> opening, Pixel background) {
    while (opening.wait_for(std::chrono::milliseconds(30)) != std::future_status::ready) {
        screen.events(0);
        if (screen.window.closing())
            interrupt();
        if (screen.unsettled())
            screen.showMessage("Opening…", background);
    }
    return opening.get();
}

std::future<std::unique_ptr<Document>> startOpening(const Options& options, isolation::Workers& workers) {
    return std::async(std::launch::async,
                      [options, &workers] { return std::make_unique<Document>(options, workers); });
}

/// Tables join the wall that is open; anything else replaces it.
Options withDropped(Options options, const std::vector<std::string>& paths) {
    const auto isTable = [](const std::string& path) {
        return table::folded(path).ends_with(".csv") || table::folded(path).ends_with(".tsv");
    };
    if (!std::ranges::all_of(paths, isTable)) {
        options.inputs.clear();
        options.metadata.clear();
        options.query = {};
        options.region.reset();
    }
    for (const std::string& path : paths)
        (isTable(path) ? options.metadata : options.inputs).push_back(path);
    return options;
}

void handOver(Document& document, const Scene& scene) {
    const Options& options = document.options;
    const std::vector<std::uint32_t> items = document.selection.items(scene, document.metadata);
    if (!options.exportCsv.empty() && !items.empty())
        OutputFile::write(options.exportCsv, document.metadata.csv(items, [](double) {}));
    if (isatty(STDOUT_FILENO) != 0)
        return;
    const Collection& collection = document.session.collection();
    std::vector<bool> printed(collection.files().size());
    for (const std::uint32_t item : items) {
        const std::uint32_t file = collection.fileOf(document.metadata.imageOf(item));
        const std::string path = collection.files().path(file);
        if (printed[file])
            continue;
        printed[file] = true;
        // A reader would take it for two paths, and might act on the wrong files.
        if (!options.nulSeparated && path.find('\n') != std::string::npos)
            complain(path + " is left out because it holds a newline; use -0");
        else
            fmt::print("{}{}", path, options.nulSeparated ? '\0' : '\n');
    }
}

/// Runs until the window closes, or until something that was dropped on it has opened.
std::unique_ptr<Document> show(window::Screen& screen, isolation::Workers& workers, Document& document,
                               Exit& status) {
    const Options& options = document.options;
    screen.window.setTitle(table::composed(printable(options.inputs[0])) + " - megatex");
    std::unique_ptr<Document> next;
    Scene scene;
    Session::Numbers numbers;
    {
        viewer::Workspace workspace(screen, document);
        viewer::Controls controls(workspace);
        viewer::Panel panel(workspace, controls);
        workspace.resetView();
        workspace.say(
            document.selection.count() > 0
                ? fmt::format("{} still selected from last time; Esc clears that", document.selection.count())
                : "Tab to arrange, ? for help");
        for (bool drawing = true; !screen.window.closing() && !interrupted() && !next;) {
            const bool waiting = workspace.working() || document.session.pyramidProgress() >= 0;
            for (const window::Event& event : screen.events(drawing ? 0 : waiting ? busyWait : idleWait)) {
                controls.handle(event);
                if (const auto* drop = std::get_if<window::DropEvent>(&event)) {
                    try {
                        next = awaitDocument(screen, startOpening(withDropped(options, drop->paths), workers),
                                             workspace.view().background);
                    } catch (const std::exception& error) {
                        workspace.say(error.what());
                    }
                }
            }
            drawing = (workspace.update() || screen.unsettled()) && !screen.window.size().empty();
            if (drawing || waiting)
                screen.frame([&] { panel.layOut(); },
                             [&](VkCommandBuffer commands) { return workspace.record(commands); });
        }
        scene = workspace.scene();
        numbers = Session::numbersOf(workspace.texture, workspace.framesDrawn());
    }
    // Ctrl-C in a pipe means "do not go on"; the selection is saved all the same.
    throwIfInterrupted();
    if (!next) {
        handOver(document, scene);
        status = document.session.finish(numbers);
    }
    return next;
}

} // namespace

Exit view(const Options& options) {
    catchInterrupts();
    const auto workers = startWorkers();
    auto opening = startOpening(options, *workers);
    std::optional<window::Screen> screen;
    try {
        screen.emplace("megatex", options.size.value_or(Size()),
                       "use 'megatex render -o FILE' to write a picture instead");
    } catch (const std::exception&) {
        interrupt();
        throw;
    }
    Exit status = Exit::done;
    for (std::unique_ptr<Document> document =
             awaitDocument(*screen, std::move(opening), options.background.value_or(WallView().background));
         document;)
        document = show(*screen, *workers, *document, status);
    return status;
}

} // namespace megatex::app
