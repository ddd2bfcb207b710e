// Every public sample against a decoder that shares none of our code. Little CMS manages the colour of what
// that gives.
#include "support/files.hpp"

#include <megatex/photo.hpp>

#include <fmt/format.h>
#include <lcms2.h>

namespace megatex::test {
namespace {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;

/// The nth number of a PNG chunk, or `otherwise`.
double chunkValue(const std::string& file, const char* type, std::size_t n, double otherwise) {
    const std::size_t at = file.find(type);
    if (!file.starts_with("\x89PNG") || at > file.find("IDAT"))
        return otherwise;
    double value = 0;
    for (const unsigned char byte : file.substr(at + 4 + 4 * n, 4))
        value = 256 * value + byte;
    return value / 1e5;
}

/// What a PNG or JPEG says its values mean.
Profile profileOf(const std::string& path) {
    const std::string file = readFile(path);
    if (contains(file, "ICC_PROFILE") || contains(file, "iCCP")) {
        const std::string icc =
            shell("vipsheader -f icc-profile-data " + shellWord(path) + " | base64 -d").out;
        return {cmsOpenProfileFromMem(icc.data(), static_cast<cmsUInt32Number>(icc.size())), cmsCloseProfile};
    }
    const double gamma = 1 / chunkValue(file, "gAMA", 0, 1 / 2.2);
    const auto point = [&](std::size_t n, double x, double y) {
        return cmsCIExyY{chunkValue(file, "cHRM", 2 * n, x), chunkValue(file, "cHRM", 2 * n + 1, y), 1};
    };
    const cmsCIExyY whitePoint = point(0, 0.3127, 0.329);
    const cmsCIExyYTRIPLE primaries{point(1, 0.64, 0.33), point(2, 0.3, 0.6), point(3, 0.15, 0.06)};
    if (std::abs(gamma - 2.2) < 0.01 && std::abs(primaries.Green.x - 0.3) < 0.001)
        return {cmsCreate_sRGBProfile(), cmsCloseProfile};
    cmsToneCurve* curve = cmsBuildGamma(nullptr, gamma);
    std::array curves{curve, curve, curve};
    Profile profile(cmsCreateRGBProfile(&whitePoint, &primaries, curves.data()), cmsCloseProfile);
    cmsFreeToneCurve(curve);
    return profile;
}

Raster toSrgb(const std::string& rgba, bool deep, Size size, const Profile& from) {
    Raster raster(size);
    const Profile srgb(cmsCreate_sRGBProfile(), cmsCloseProfile);
    cmsHTRANSFORM transform = cmsCreateTransform(
        from.get(), deep ? TYPE_RGBA_16 : TYPE_RGBA_8, srgb.get(), TYPE_RGBA_8, INTENT_RELATIVE_COLORIMETRIC,
        cmsFLAGS_COPY_ALPHA | (size.area() < 10'000 ? cmsFLAGS_NOOPTIMIZE : 0));
    cmsDoTransform(transform, rgba.data(), raster.row(0), static_cast<cmsUInt32Number>(size.area()));
    cmsDeleteTransform(transform);
    return raster;
}

struct Sample {
    std::string path;
    /// What FFmpeg reads: the file, or what the format's own tool has made of it.
    std::string readable;
    std::string filter = "null";
    double leastPsnr = 40;
    /// With 16 bits a channel.
    bool deep = false;
};

Sample prepare(const TempFolder& folder, const std::string& path) {
    Sample sample{path, path};
    const auto convertWith = [&](const std::string& tool, const char* extension = ".png") {
        sample.readable = folder / (std::filesystem::path(path).filename().string() + extension);
        run(folder, tool + " " + shellWord(path) + " " + shellWord(sample.readable));
    };
    if (path.ends_with(".jxl"))
        convertWith(contains(path, "premultiplied") ? "djxl --bits_per_sample=16" : "djxl");
    if (path.ends_with(".heif"))
        convertWith("heif-convert");
    // It would take seconds over a PNG of this size. It turns the pixels but keeps the EXIF tag, which FFmpeg
    // obeys.
    if (path.ends_with(".heic")) {
        convertWith("heif-convert -q 100", ".jpg");
        sample.filter = "transpose=cclock";
    }
    // This tool leaves the rotation box to its caller.
    if (contains(path, "irot")) {
        convertWith("avifdec");
        sample.filter = "transpose=cclock";
    }
    // FFmpeg misses the clear value of a 4-bit grey.
    if (contains(path, "tbbn0g04"))
        sample.filter = "format=rgb24,format=rgba,colorkey=white";
    if (contains(path, "premultiplied"))
        sample.filter = "unpremultiply=inplace=1";
    if (contains(path, "p3pq"))
        sample.filter = "zscale=t=iec61966-2-1:p=bt709:npl=203,format=gbrp16";
    // Decoders spread subsampled colour in different ways.
    if (path.ends_with(".jpg") || path.ends_with(".avif"))
        sample.leastPsnr = 36;
    // FFmpeg takes inks for the negative of light, and we for those of a press.
    if (contains(path, "cmyk"))
        sample.leastPsnr = 20;
    sample.deep = contains(path, "p3pq") ||
                  (sample.readable.ends_with(".png") && readFile(sample.readable).at(24) == 16);
    return sample;
}

TEST(Samples, EveryImageAgreesWithAnIndependentDecoder) {
    SKIP_WITHOUT_SHARED_DATA();
    const TempFolder folder;
    FileList files;
    for (const char* name : {"colour", "formats", "kodak", "orientation", "pngsuite"})
        files.add(sharedData(name));
    ASSERT_GT(files.size(), 200);
    std::vector<Sample> samples;
    std::string inputs;
    std::string outputs;
    for (std::uint32_t i = 0; i < files.size(); ++i) {
        const Sample& sample = samples.emplace_back(prepare(folder, files.path(i)));
        inputs += " -threads 1 -i " + shellWord(sample.readable);
        outputs += fmt::format(
            " -map {0}:v:0 -frames:v 1 -vf {1} -sws_flags accurate_rnd+full_chroma_int -threads 1 "
            "-f rawvideo -pix_fmt {2} {0}",
            i, sample.filter, sample.deep ? "rgba64le" : "rgba");
    }
    run(folder, "ffmpeg -v error" + inputs + outputs);

    for (std::size_t i = 0; i < samples.size(); ++i) {
        const Sample& sample = samples[i];
        const std::unique_ptr<Decoder> decoder = openPhoto(sample.path, true);
        Raster ours = decoder->orientation().display(decodeWhole(*decoder).view());
        EXPECT_EQ(decoder->warning(), "") << sample.path;
        const std::string raw = readFile(folder / std::to_string(i));
        ASSERT_EQ(raw.size(), (sample.deep ? 2 : 1) * ours.pixels().size_bytes()) << sample.path;
        Raster theirs = toSrgb(raw, sample.deep, ours.size(), profileOf(sample.readable));
        const bool toneMapped = contains(sample.path, "p3pq");
        for (std::size_t p = 0;
             p < ours.pixels().size() && (toneMapped || !sample.readable.ends_with(".jpg")); ++p) {
            Pixel& a = ours.pixels()[p];
            Pixel& b = theirs.pixels()[p];
            // What is clear has no colour, and how highlights roll off is a matter of taste.
            if ((channelOf(a, 3) == 0 && channelOf(b, 3) == 0) || (toneMapped && distance(b, black) > 188))
                a = b = 0;
            ASSERT_LE(std::abs(channelOf(a, 3) - channelOf(b, 3)), 1) << sample.path;
        }
        EXPECT_GT(psnr(ours.view(), theirs.view()), sample.leastPsnr) << sample.path;
    }
}

} // namespace
} // namespace megatex::test
