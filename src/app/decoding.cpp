#include "app/decoding.hpp"

#include "app/console.hpp"

#include <megatex/file_format.hpp>
#include <megatex/photo.hpp>

namespace megatex::app {

namespace {

using isolation::Codecs;
using isolation::RemoteDecoders;

std::unique_ptr<Decoder> openFile(const std::string& path, bool exact) {
    if (!mayBeFilm(path))
        return openPhoto(path, exact);
    if constexpr (readsFilms)
        return openFilmStill(path, exact);
    throw std::runtime_error("not an image, and this megatex was built without films");
}

class RemoteFiles final : public FileSource {
public:
    RemoteFiles(RemoteDecoders& decoders, FileList files, const RasterSourceConfig& config)
        : FileSource(
              std::move(files),
              [&decoders](const std::string& path, bool) {
                  return decoders.openFile(path, isolation::Task::describe);
              },
              config),
          decoders_(decoders) {}

    std::unique_ptr<Decoder> openForFirstPages(std::uint32_t image) override {
        return decoders_.openFile(files().path(image), isolation::Task::glance);
    }

private:
    RemoteDecoders& decoders_;
};

#if MEGATEX_FILM
/// Knows the film's frames, and leaves their pixels to the workers.
class RemoteFilm final : public FilmSource {
public:
    RemoteFilm(RemoteDecoders& decoders, const std::string& path, const FrameSelection& selection,
               const RasterSourceConfig& config)
        : FilmSource(path, selection, config, {}, [&] { return decoders.surveyFilm(path); }),
          decoders_(decoders), film_{path} {
        append(film_.recipe, selection);
        appendBytes(film_.recipe, survey());
    }

    /// The worker's copy of this film.
    static std::unique_ptr<RasterSource> fromRecipe(const std::string& path, bool exact, ByteView recipe,
                                                    const Codecs::Pulse& pulse) {
        const auto selection = isolation::takeFrom<FrameSelection>(recipe);
        return std::make_unique<FilmSource>(
            path, selection, RasterSourceConfig{.exact = exact}, nullptr,
            [&] { return Bytes(recipe.begin(), recipe.end()); }, pulse);
    }

    std::unique_ptr<Decoder> open(std::uint32_t image) override {
        const std::unique_ptr<Decoder> header = FilmSource::open(image);
        const Run run = runOf(image);
        return decoders_.openFrame(
            film_, {image, run.first, {frameOf(image), frameOf(run.first + run.count - 1)}}, *header);
    }

private:
    RemoteDecoders& decoders_;
    RemoteDecoders::Film film_;
};
#endif

} // namespace

std::unique_ptr<isolation::Workers> startWorkers() {
    Codecs codecs{openFile};
#if MEGATEX_FILM
    codecs.surveyFilm = surveyFilm;
    codecs.openFilm = RemoteFilm::fromRecipe;
#endif
    return std::make_unique<isolation::Workers>(codecs, throwIfInterrupted);
}

bool mayBeFilm(const std::string& path) {
    const FileKind kind = kindOfName(path);
    return (kind == FileKind::film || kind == FileKind::other) && formatOfFile(path) == FileFormat::unknown;
}

std::shared_ptr<FileSource> openFiles(RemoteDecoders& decoders, FileList files,
                                      const RasterSourceConfig& config) {
    return std::make_shared<RemoteFiles>(decoders, std::move(files), config);
}

std::shared_ptr<FilmSource> openFilm([[maybe_unused]] RemoteDecoders& decoders,
                                     [[maybe_unused]] const std::string& path,
                                     [[maybe_unused]] const FrameSelection& selection,
                                     [[maybe_unused]] const RasterSourceConfig& config) {
#if MEGATEX_FILM
    return std::make_shared<RemoteFilm>(decoders, path, selection, config);
#else
    return nullptr;
#endif
}

} // namespace megatex::app
