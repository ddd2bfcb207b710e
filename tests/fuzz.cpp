// Fuzzing of the parsers that are ours. As a test it runs seeded mutations; the `fuzz` preset
// hands the same targets to libFuzzer.
#include "app/decoding.hpp"
#include "app/scene.hpp"
#include "photo/decoders.hpp"
#include "stream/database.hpp"
#include "support/files.hpp"

#include <megatex/encode.hpp>
#include <megatex/jpeg.hpp>

namespace megatex::test {
namespace {

using namespace std::string_literals;

constexpr std::int64_t mostPixels = 1 << 18;

const TempFolder& scratch() {
    static const TempFolder folder;
    return folder;
}

void require(bool holds) {
    if (!holds)
        std::abort();
}

std::string takeLine(std::string_view& text) {
    std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    return line;
}

/// A layout, a filter, a column to sort and group by, and a table, one after the other.
void fuzzTable(std::string_view input) {
    static app::Options options = [] {
        for (const char* name :
             {"in/a.jpg", "in/b.jpg", "in/caf\xc3\xa9.jpg", "in/sub/a.jpg", "in/sub/7.jpg"})
            writeFile(scratch() / name, jpegOf(solid({3, 2}, red)));
        return app::Options{.inputs = {scratch() / "in"}, .metadata = {scratch() / "table.csv"}};
    }();
    // Notes on unmatched rows would drown what matters, which bypasses this stream.
    [[maybe_unused]] static std::FILE* const nowhere = stderr = std::fopen("/dev/null", "we");
    static const auto workers = app::startWorkers();
    static app::Session session(options, *workers);
    const auto kind = static_cast<unsigned char>(takeLine(input)[0]);
    app::Query query{.layout = static_cast<app::Layout>(kind % app::layoutNames.size()), .snap = kind > 127};
    for (std::vector<std::string>* list : {&query.filters, &query.sort})
        if (std::string line = takeLine(input); !line.empty())
            list->push_back(std::move(line));
    query.group = query.sort.empty() ? "" : query.sort[0];
    writeFile(options.metadata[0], input);
    app::Metadata metadata(options, session);
    const app::Scene scene = app::arrange(query, metadata, {1920, 1080}, 1.5, [](double) {});
    for (const std::uint32_t item : scene.items)
        require(metadata.imageOf(item) < session.collection().count());
    metadata.csv(scene.items, [](double) {});
}

/// The rows of a cache, with checksums that hold: a folder's names, and the two smallest tiers.
void fuzzCache(std::string_view input) {
    static Cache cache(scratch() / "cache");
    static Database database(scratch() / "cache/pages-v1.sqlite", false);
    std::array groups{Cache::Group{"group", {"a", "b"}}};
    cache.assign(groups);
    const auto replace = [](const char* sql, std::int64_t key, std::string_view text) {
        Bytes row;
        appendBytes(row, bytesOf(text));
        seal(row, static_cast<std::uint64_t>(key));
        database.run(sql, key, row);
    };
    database.script("PRAGMA synchronous = OFF");
    replace("REPLACE INTO members VALUES(?, ?)", groups[0].id, takeLine(input));
    cache.assign(groups);
    const CacheKey key{groups[0].id, groups[0].indices.at(0), 1};
    for (const PageFormat format : {PageFormat::rgba8, PageFormat::bc7}) {
        for (const int tier : {0, 1})
            replace("REPLACE INTO chunks VALUES(?, ?)", ChunkPlace::of(key, format, tier).key,
                    input.substr(tier * input.size() / 2));
        for (const int lastLevel : {0, 1}) {
            std::array lookups{Cache::Lookup{key, {0, {{256, 256}, 7}, 0, lastLevel, format}}};
            cache.read(lookups);
            const std::optional<Pages>& pages = lookups[0].pages;
            require(!pages || pages->satisfies(lookups[0].request));
            for (int mip = pages ? pages->mips.finest : 0;
                 pages && format == PageFormat::bc7 && mip <= pages->mips.coarsest; ++mip) {
                const Size size = mipSize(pages->size, mip);
                expandPage(pages->page(mip, format), size,
                           Bytes(encodedBytes(size, PageFormat::rgba8)).data());
            }
        }
    }
    require(cache.list().size() == 1);
}

/// A film's index, as the cache or a worker gives it.
void fuzzSurvey(std::string_view input) {
    const ByteView bytes = bytesOf(input);
    FilmSource film(scratch().path(), {.from = 0.1, .every = 2}, {}, {},
                    [&] { return Bytes(bytes.begin(), bytes.end()); });
    for (std::uint32_t image = 0; image < film.imageCount(); ++image) {
        const PageSource::Run run = film.runOf(image);
        require(image - run.first < run.count && run.first + run.count <= film.imageCount());
        require(std::isfinite(film.timeOf(image)));
        const std::unique_ptr<Decoder> frame = film.open(image);
        require(!frame->displayedSize().empty() && frame->sourceMip(9) <= 9);
    }
}

void fuzzJpeg(std::string_view input) {
    const std::unique_ptr<Decoder> decoder = openJpeg(bytesOf(input), false);
    if (!decoder)
        return;
    table::parseDate(decoder->dateTaken());
    decoder->preview();
    if (decoder->storedSize().area() > mostPixels)
        return;
    const Raster pixels = decoder->orientation().display(decodeWhole(*decoder, decoder->sourceMip(3)).view());
    encodeJpeg(pixels.view(), decoder->jpegSettings().value_or(JpegSettings()));
}

/// Signatures, PNG's chunks, TIFF's directories, and BMP.
void fuzzHeader(std::string_view input) {
    const std::string path = scratch() / "picture";
    writeFile(path, input);
    const FileFormat format = formatOfFile(path);
    if (format == FileFormat::png || format == FileFormat::tiff) {
        constexpr std::array<std::uint16_t, 8> samples{0, 1, 30'000, 65'535, 65'535, 65'535, 65'535, 1};
        std::array<Pixel, 2> pixels{};
        ColorConverter(detailsOf(path, format).color).toSrgb(samples.data(), pixels);
    } else if (format == FileFormat::bmp) {
        const std::unique_ptr<Decoder> decoder = openBmp(path);
        if (decoder->storedSize().area() <= mostPixels)
            require(decodeWhole(*decoder).size() == decoder->storedSize());
        decoder->warning();
    }
}

constexpr std::array targets{fuzzTable, fuzzCache, fuzzSurvey, fuzzJpeg, fuzzHeader};

/// The first byte of each names its target.
std::vector<std::string> seeds() {
    const auto words = [](std::initializer_list<std::uint32_t> values) {
        std::string bytes;
        for (const std::uint32_t value : values)
            bytes += littleEndian(value, 4);
        return bytes;
    };
    const std::string table =
        "filename,x,y,when,tags\na.jpg,1e300,2,2024-03-31 10:00+01,p|q\nsub/a.jpg,-1.5,1e-300,"
        "1890,\"a \"\"b\"\"\"\ncafe\xcc\x81,3,n/a,2001-02,\nb,3,7,,q\n";
    std::vector<std::string> all{
        "\0\0\nid!=2\nid:desc\nTitle\rid;n;day\ra;1.234,5;31.12.1999\rb;2,5;1.2.2000\r"s,
        "\0\0\n\n\n\xff\xfei\0d\0\t\0n\0\n\0b\0\t\0001\0"s};
    for (const char* query : {"\1\nwhen>=1890\nx\n", "\2\n\ntags\n", "\3\nx>-9\nx\n", "\3\ntags!=z\nwhen\n",
                              "\4\n\n\n", "\x82\n\ny\n"})
        all.push_back("\0"s + query + table);
    for (const std::size_t bytes : {48, 84})
        all.push_back("\1a\0b\0\n\0"s + words({static_cast<std::uint32_t>(12 + bytes), 1, 0, 8, 8, 0}) +
                      std::string(bytes, '\x40'));

    run(scratch(),
        "ffmpeg -v error -y -f lavfi -i testsrc=s=16x16:r=10:d=1 -g 4 -c:v libx264 a.mp4 -frames:v 1 a.bmp "
        "-frames:v 1 -pix_fmt pal8 b.bmp -frames:v 1 -color_primaries bt2020 -color_trc gamma28 a.png && "
        "vips black a.tif[tile,tile-width=16,tile-height=16,pyramid,subifd,compression=deflate] 64 32");
    all.push_back("\2" + std::string(textOf(surveyFilm(scratch() / "a.mp4"))));
    const std::string small = jpegOf(scene({16, 8}), 50);
    all.push_back("\3" + withExif(small, 6));
    // A header that claims enough pixels for the thumbnail to be used.
    all.push_back("\3" +
                  withExif(std::string(small).replace(small.find("\xff\xc0") + 5, 4, "\4\0\4\0"s), 3, small));
    for (const char* name : {"a.bmp", "b.bmp", "a.png", "a.tif"})
        all.push_back("\4" + readFile(scratch() / name));
    return all;
}

/// Returns whether the input was accepted. A refusal must be a runtime_error, whose message is meant for
/// users.
bool fuzz(std::string_view input) {
    try {
        if (!input.empty())
            targets[static_cast<unsigned char>(input[0]) % targets.size()](input.substr(1));
        return true;
    } catch (const std::runtime_error&) {
        return false;
    }
}

} // namespace
} // namespace megatex::test

#ifdef MEGATEX_LIBFUZZER

/// Puts the seeds in the corpus, if that is the last argument.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
    const std::string corpus = (*arguments)[*count - 1];
    // The workers are forked before libFuzzer starts its threads.
    megatex::test::fuzz({"\0", 1});
    if (std::filesystem::is_directory(corpus))
        for (int number = 0; const std::string& seed : megatex::test::seeds())
            megatex::test::writeFile(corpus + "/seed-" + std::to_string(number++), seed);
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    megatex::test::fuzz({bytes, size});
    return 0;
}

#else

TEST(Fuzz, SeedsAreAcceptedAndTheirMutationsDoNoHarm) {
    using namespace megatex::test;
    Random random(1);
    for (const std::string& seed : seeds()) {
        EXPECT_TRUE(fuzz(seed)) << testing::PrintToString(seed);
        for (int round = 0; round < 50; ++round) {
            std::string input = seed;
            const auto place = [&] {
                return static_cast<std::size_t>(random.between(1, static_cast<int>(input.size())));
            };
            for (int edits = random.between(1, 4); edits > 0; --edits) {
                const std::string piece = random.oneIn(3) ? input.substr(place(), random.between(0, 8))
                                                          : littleEndian(random.between(0, 255), 1);
                input.replace(place(), 1, piece);
            }
            fuzz(input);
        }
    }
}

#endif
