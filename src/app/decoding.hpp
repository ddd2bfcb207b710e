// Which decoders the program has, and running them outside its own process.
#pragma once

#include "isolation/remote_decoders.hpp"

#include <megatex/film.hpp>

namespace megatex::app {

inline constexpr bool readsFilms = MEGATEX_FILM;

/// Must be called before any thread starts.
std::unique_ptr<isolation::Workers> startWorkers();

/// Whether neither its name nor its first bytes are an image's.
bool mayBeFilm(const std::string& path);

std::shared_ptr<FileSource> openFiles(isolation::RemoteDecoders& decoders, FileList files,
                                      const RasterSourceConfig& config);

/// Null in a program that was built without films.
std::shared_ptr<FilmSource> openFilm(isolation::RemoteDecoders& decoders, const std::string& path,
                                     const FrameSelection& selection, const RasterSourceConfig& config);

} // namespace megatex::app
