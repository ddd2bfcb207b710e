#include "isolation/worker.hpp"

#include <list>
#include <utility>

#include <malloc.h>
#include <sched.h>

namespace megatex::isolation {

namespace {

/// Each strip is an exchange, but a larger one would not stay in the processor's cache.
constexpr int stripPixels = 256 << 10;
/// A larger image may have a preview that is wanted first.
constexpr std::int64_t glancePixels = 1'000'000;
constexpr std::size_t keptTiledFiles = 64;
constexpr std::size_t keptFilms = 4;

/// What was used last, by its number.
template <typename T>
class Recent {
public:
    explicit Recent(std::size_t limit) : limit_(limit) {}

    T* find(std::uint64_t id) {
        const auto found = std::ranges::find(items_, id, &Item::first);
        if (found == items_.end())
            return nullptr;
        items_.splice(items_.begin(), items_, found);
        return found->second.get();
    }

    T* add(std::uint64_t id, std::unique_ptr<T> item) {
        items_.resize(std::min(items_.size(), limit_ - 1));
        return items_.emplace_front(id, std::move(item)).second.get();
    }

    void clear() { items_.clear(); }

private:
    using Item = std::pair<std::uint64_t, std::unique_ptr<T>>;

    std::size_t limit_;
    std::list<Item> items_;
};

/// Sends rows in strips. The last strip goes with the result, so a small image takes one message.
class Answer final : public RowReceiver {
public:
    Answer(Channel& channel, Tray& tray) : channel_(channel), tray_(tray) {}

    void begin(Size size, Window window) override {
        checkImageSize(size);
        reply_.size = size;
        reply_.window = window;
    }

    void row(const Pixel* pixels) override {
        const int width = reply_.size.width;
        if (reply_.rows > 0 && (reply_.rows + 1) * width > stripPixels) {
            if (!stillWanted())
                throw Cancelled();
            send(Reply::Kind::rows, {});
        }
        std::copy_n(pixels, width,
                    &tray_.strips[strips_ % 2][static_cast<std::size_t>(reply_.rows++) * width]);
        // A narrow strip can take long to fill.
        tray_.pulse.store(tray_.pulse.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }

    void finish(Reply::Kind kind, ByteView result) {
        stillWanted();
        send(kind, result);
    }

private:
    /// Waits until the program has read the strip before, which is the one to be filled next.
    bool stillWanted() {
        if (!std::exchange(unanswered_, false))
            return true;
        ByteView message = channel_.receive({});
        return takeFrom<bool>(message);
    }

    void send(Reply::Kind kind, ByteView rest) {
        reply_.kind = kind;
        channel_.send(asBytes(reply_), rest, {});
        reply_.rows = 0;
        ++strips_;
        unanswered_ = true;
    }

    Channel& channel_;
    Tray& tray_;
    Reply reply_;
    unsigned strips_ = 0;
    bool unanswered_ = false;
};

class Worker {
public:
    Worker(int socket, Tray& tray, const Codecs& codecs)
        : channel_(socket, std::chrono::seconds(1)), tray_(tray), codecs_(codecs) {}

    void answerOne() {
        // A decoder may hold a whole image, which an idle worker has no use for.
        ByteView message = channel_.receive([&] { last_.clear(); });
        const auto request = takeFrom<Request>(message);
        const std::string path(textOf(message));
        Answer answer(channel_, tray_);
        try {
            answer.finish(Reply::Kind::done, perform(request, path, answer));
        } catch (const std::exception& error) {
            last_.clear();
            answer.finish(Reply::Kind::failed, bytesOf(error.what()));
        }
    }

private:
    Bytes perform(const Request& request, const std::string& path, RowReceiver& rows) {
        if (request.task == Task::survey)
            return codecs_.surveyFilm(path, pulse_);
        Decoder& decoder = decoderFor(request, path);
        Bytes result;
        if (request.task == Task::describe || request.task == Task::glance) {
            const std::string date = decoder.dateTaken();
            Facts facts = Facts::of(decoder);
            facts.dateBytes = static_cast<std::uint32_t>(date.size());
            append(result, facts);
            appendBytes(result, bytesOf(date));
            const int coarsest = decoder.sourceMip(lastMip(facts.storedSize));
            const Size size = mipSize(facts.storedSize, coarsest);
            if (request.task == Task::glance && facts.storedSize.area() < glancePixels &&
                size.area() <= stripPixels) {
                decoder.decode(coarsest, {0, 0, size}, rows);
                appendBytes(result, bytesOf(decoder.warning()));
            }
        } else if (request.task == Task::decode) {
            decoder.decode(request.sourceMip, request.region, rows);
            appendBytes(result, bytesOf(decoder.warning()));
        } else if (std::optional<Raster> preview = decoder.preview()) {
            decoderOf(std::move(*preview))->decode(0, {}, rows);
        }
        return result;
    }

    Decoder& decoderFor(const Request& request, const std::string& path) {
        for (Recent<Decoder>* kept : {&last_, &tiled_})
            if (Decoder* decoder = kept->find(request.decoder))
                return *decoder;
        last_.clear();
        std::unique_ptr<Decoder> decoder = request.film != 0 ? filmFor(request, path).open(request.image)
                                                             : codecs_.openFile(path, request.exact);
        if (!request.storedSize.empty() && request.storedSize != decoder->storedSize())
            throw FileChanged();
        Recent<Decoder>& place = decoder->readsRegions(0) ? tiled_ : last_;
        return *place.add(request.decoder, std::move(decoder));
    }

    RasterSource& filmFor(const Request& request, const std::string& path) {
        if (RasterSource* film = films_.find(request.film))
            return *film;
        channel_.send(asBytes(Reply{Reply::Kind::needsFilm}), {}, {});
        return *films_.add(request.film, codecs_.openFilm(path, request.exact, channel_.receive({}), pulse_));
    }

    Channel channel_;
    Tray& tray_;
    const Codecs& codecs_;
    Codecs::Pulse pulse_ = [this] { ++tray_.pulse; };
    Recent<RasterSource> films_{keptFilms};
    Recent<Decoder> tiled_{keptTiledFiles};
    Recent<Decoder> last_{1};
};

} // namespace

void serve(int socket, Tray& tray, const Codecs& codecs) {
    // As loader threads are, so that waking does not take the core from the window.
    const sched_param none{};
    sched_setscheduler(0, SCHED_BATCH, &none);
    // Otherwise the heap is given back after every image, and faulted in again for the next.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    try {
        for (Worker worker(socket, tray, codecs);;)
            worker.answerOne();
    } catch (const Channel::Broken&) {
        return;
    }
}

} // namespace megatex::isolation
