#include "isolation/verdicts.hpp"

#include <filesystem>

namespace megatex::isolation {

namespace {

constexpr std::uint64_t listBlob = 0;
constexpr std::size_t mostStored = 4096;
/// Waiting out every group of pictures of a long film would take days.
constexpr std::ptrdiff_t mostHangsInAFilm = 3;

constexpr auto hung = static_cast<std::uint32_t>(WorkerLost::Cause::hung);
constexpr auto killed = static_cast<std::uint32_t>(WorkerLost::Cause::killed);

} // namespace

Verdicts::Verdicts(std::shared_ptr<Cache> cache) : cache_(std::move(cache)) {
    if (!cache_)
        return;
    // One list for all files, so that while it is empty no load looks anything up.
    const std::uint32_t group = cache_->groupId("(files that crash or hang their decoder)");
    key_.group = group;
    const Bytes stored = cache_->readBlob(key_, listBlob).value_or(Bytes());
    ByteView rest = stored;
    for (Verdict verdict; take(rest, verdict);)
        verdicts_.push_back(verdict);
}

std::uint64_t Verdicts::stampOfFile(const std::string& path) {
    std::error_code error;
    return stampOf(std::filesystem::canonical(path, error), false).value_or(FileStamp()).hash;
}

void Verdicts::check(const std::string& path, Frames frames) const {
    std::unique_lock lock(mutex_);
    if (verdicts_.empty())
        return;
    lock.unlock();
    const std::uint64_t stamp = stampOfFile(path);
    lock.lock();
    for (const Verdict& verdict : verdicts_)
        if (verdict.stamp == stamp && verdict.frames.first <= frames.first &&
            frames.last <= verdict.frames.last)
            throw WorkerLost(static_cast<WorkerLost::Cause>(verdict.cause), verdict.signal);
}

void Verdicts::add(std::uint64_t stamp, Frames frames, const WorkerLost& loss) {
    if (stamp == 0)
        return;
    const std::scoped_lock lock(mutex_);
    verdicts_.push_back({stamp, frames, static_cast<std::uint32_t>(loss.cause), loss.signal});
    if (std::ranges::count_if(verdicts_, [&](const Verdict& verdict) {
            return verdict.stamp == stamp && verdict.cause == hung;
        }) >= mostHangsInAFilm)
        verdicts_.back().frames = wholeFile;
    if (key_.group == 0)
        return;
    Bytes bytes;
    for (const Verdict& verdict : std::span(verdicts_).last(std::min(verdicts_.size(), mostStored)))
        if (verdict.cause != killed)
            append(bytes, verdict);
    cache_->writeBlob(key_, listBlob, bytes);
    cache_->flush();
}

} // namespace megatex::isolation
