#include "isolation/remote_decoders.hpp"

#include "pixels/row_collector.hpp"

namespace megatex::isolation {

namespace {

/// No tile of a tiled file is likely to be larger.
constexpr std::int64_t mostTilePixels = 16 << 20;

} // namespace

class RemoteDecoders::Remote final : public Decoder {
public:
    Remote(RemoteDecoders& owner, std::string path, const Job& job, Verdicts::Frames frames,
           const Facts& facts, std::string_view date)
        : owner_(owner), path_(std::move(path)), job_(job), frames_(frames), facts_(facts), date_(date) {
        job_.path = path_;
        job_.request.storedSize = facts_.storedSize;
        job_.pixels = facts_.storedSize.area();
        if (facts_.readsRegions[0])
            job_.pixels = std::min(job_.pixels, mostTilePixels);
    }

    void hold(RowCollector coarsest, std::string_view warning) {
        coarsest_ = std::move(coarsest);
        warning_ = warning;
    }

    Size storedSize() const override { return facts_.storedSize; }
    Orientation orientation() const override { return facts_.orientation; }
    int sourceMip(int mip) const override { return facts_.sourceMips[std::min(mip, Facts::mips - 1)]; }
    bool readsRegions(int sourceMip) const override { return facts_.readsRegions.at(sourceMip); }
    std::optional<JpegSettings> jpegSettings() const override { return facts_.jpegSettings; }
    std::string dateTaken() const override { return date_; }

    std::string warning() const override {
        const std::scoped_lock lock(mutex_);
        return warning_;
    }

    void decode(int sourceMip, Rect region, RowReceiver& rows) override {
        if (coarsest_.y > 0 && sourceMip == facts_.sourceMips[lastMip(storedSize())] &&
            region.size == mipSize(storedSize(), sourceMip)) {
            coarsest_.replay(rows);
            return;
        }
        Job job = jobFor(Task::decode, rows);
        job.request.sourceMip = sourceMip;
        job.request.region = region;
        const Bytes warning = owner_.run(job, frames_);
        const std::scoped_lock lock(mutex_);
        if (!warning.empty())
            warning_ = textOf(warning);
    }

    std::optional<Raster> preview() override {
        RowCollector rows;
        owner_.run(jobFor(Task::preview, rows), frames_);
        return rows.raster.size().empty() ? std::nullopt : std::optional(std::move(rows.raster));
    }

private:
    Job jobFor(Task task, RowReceiver& rows) const {
        Job job = job_;
        job.request.task = task;
        job.rows = &rows;
        return job;
    }

    RemoteDecoders& owner_;
    std::string path_;
    Job job_;
    Verdicts::Frames frames_;
    Facts facts_;
    std::string date_;
    RowCollector coarsest_;
    mutable std::mutex mutex_;
    std::string warning_;
};

RemoteDecoders::RemoteDecoders(Workers& workers, std::shared_ptr<Cache> cache, bool exact)
    : workers_(workers), verdicts_(std::move(cache)), exact_(exact) {}

std::uint64_t RemoteDecoders::newId() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

Bytes RemoteDecoders::run(const Job& job, Verdicts::Frames frames) {
    const std::string path(job.path);
    verdicts_.check(path, frames);
    std::uint64_t stamp = 0;
    try {
        // The stamp is taken first, so that a file which is mended meanwhile is not condemned.
        return workers_.run(job, [&] {
            verdicts_.check(path, frames);
            stamp = Verdicts::stampOfFile(path);
        });
    } catch (const WorkerLost& loss) {
        verdicts_.add(stamp, frames, loss);
        throw;
    }
}

std::unique_ptr<Decoder> RemoteDecoders::openFile(const std::string& path, Task task) {
    RowCollector rows;
    const Job job{.request = {task, exact_, newId()}, .path = path, .rows = &rows};
    const Bytes result = run(job, Verdicts::still);
    ByteView rest = result;
    const auto facts = takeFrom<Facts>(rest);
    auto decoder = std::make_unique<Remote>(*this, path, job, Verdicts::still, facts,
                                            textOf(rest).substr(0, facts.dateBytes));
    decoder->hold(std::move(rows), textOf(rest).substr(facts.dateBytes));
    return decoder;
}

Bytes RemoteDecoders::surveyFilm(const std::string& path) {
    return run({{Task::survey, exact_, newId()}, path}, Verdicts::wholeFile);
}

std::unique_ptr<Decoder> RemoteDecoders::openFrame(const Film& film, const Frame& frame,
                                                   const Decoder& header) {
    const Job job{{Task::decode, exact_, newId(), film.id, frame.image}, {}, film.recipe, frame.runStart};
    return std::make_unique<Remote>(*this, film.path, job, frame.numbers, Facts::of(header), "");
}

} // namespace megatex::isolation
