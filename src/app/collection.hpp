#pragma once

#include "app/options.hpp"
#include "isolation/remote_decoders.hpp"

#include <megatex/file_source.hpp>
#include <megatex/layout.hpp>

#include <algorithm>

namespace megatex::app {

/// The images that the command line names, in wall order: files, and the frames of films.
class Collection final : public PageSource {
public:
    /// Throws if an input is missing or there is no image at all.
    Collection(const Options& options, const RasterSourceConfig& config, isolation::Workers& workers);

    std::uint32_t count() const { return count_; }
    const FileList& files() const { return photos_->files(); }
    std::uint32_t fileOf(std::uint32_t image) const;
    std::string path(std::uint32_t image) const { return files().path(fileOf(image)); }

    struct FilmFrame {
        std::uint32_t number = 0;
        double seconds = 0;
        /// The image after the film's last.
        std::uint32_t end = 0;
    };
    std::optional<FilmFrame> frameOf(std::uint32_t image) const;
    bool hasFilms() const {
        return std::ranges::any_of(parts_, [](const Part& part) { return part.film != nullptr; });
    }
    /// For each damaged film, its first image and what is wrong.
    const std::vector<std::pair<std::uint32_t, std::string>>& filmWarnings() const { return filmWarnings_; }

    /// Reads the header alone. Throws with the reason if that fails.
    std::unique_ptr<Decoder> open(std::uint32_t image) const;

    bool isLarge(Size size) const { return photos_->isLarge(size); }
    void buildPyramid(std::uint32_t image, CancelToken cancel) const;

    /// From the headers of a few images spread over the wall, or of all if there are few.
    struct Sample {
        ImageSizes sizes;
        double aspect = 1.5;
    };
    Sample sample() const;

    Pages loadPages(const PageRequest& request) override;
    Bytes loadTile(const TileRequest& request) override;
    std::optional<CacheKey> cacheKey(std::uint32_t image) override;
    void forget(std::uint32_t image) override;
    Run runOf(std::uint32_t image) const override;

private:
    /// Consecutive files, or the frames of one film.
    struct Part {
        std::uint32_t firstImage = 0;
        std::uint32_t firstFile = 0;
        std::shared_ptr<RasterSource> film;
    };

    /// Returns false if the file is no film that can be read.
    bool addFilm(std::uint32_t file, const Options& options, const RasterSourceConfig& config);
    const Part& partOf(std::uint32_t image) const;
    /// The image's source, and its id there.
    std::pair<RasterSource&, std::uint32_t> locate(std::uint32_t image) const;

    isolation::RemoteDecoders decoders_;
    std::shared_ptr<FileSource> photos_;
    std::vector<Part> parts_;
    std::vector<std::pair<std::uint32_t, std::string>> filmWarnings_;
    std::uint32_t count_ = 0;
};

} // namespace megatex::app
