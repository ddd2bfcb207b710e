// What a file's name says: its kind, and its place in natural order.
#include <megatex/file_list.hpp>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <cwctype>
#include <unordered_map>

namespace megatex {

namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

char lowerAscii(char c) {
    return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

/// Text that is not UTF-8 comes back unchanged.
std::string lowerUtf8(std::string text) {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    const locale_t previous = uselocale(utf8);
    std::wstring wide(text.size() + 1, L'\0');
    if (std::mbstowcs(wide.data(), text.c_str(), wide.size()) != static_cast<std::size_t>(-1)) {
        for (wchar_t& c : wide)
            c = static_cast<wchar_t>(std::towlower(static_cast<wint_t>(c)));
        text.resize(4 * wide.size());
        text.resize(std::wcstombs(text.data(), wide.c_str(), text.size()));
    }
    uselocale(previous);
    return text;
}

} // namespace

FileKind kindOfName(std::string_view name) {
    static const auto kinds = [] {
        std::unordered_map<std::string, FileKind> table;
        for (const char* extension : {"jpg",  "jpeg", "jpe", "jfif", "png", "apng", "tif",  "tiff", "btf",
                                      "tf8",  "ptif", "svs", "webp", "gif", "bmp",  "heic", "heif", "hif",
                                      "avif", "jxl",  "jp2", "j2k",  "j2c", "jpx",  "jpf"})
            table[extension] = FileKind::photo;
        for (const char* extension :
             {"3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "iiq", "kdc", "mef", "mos",
              "mrw", "nef", "nrw", "orf", "pef", "raf", "rw2", "rwl", "sr2", "srf", "srw", "x3f"})
            table[extension] = FileKind::raw;
        for (const char* extension : {"3gp", "avi", "dv", "flv", "m2ts", "m4v", "mkv", "mov", "mp4", "mpeg",
                                      "mpg", "mts", "mxf", "ogv", "ts", "vob", "webm", "wmv", "y4m"})
            table[extension] = FileKind::film;
        return table;
    }();
    const std::size_t dot = name.rfind('.');
    std::string extension(dot == std::string_view::npos ? "" : name.substr(dot + 1));
    std::ranges::transform(extension, extension.begin(), lowerAscii);
    const auto found = kinds.find(extension);
    return found == kinds.end() ? FileKind::other : found->second;
}

std::string naturalKey(std::string_view text) {
    std::string lowered;
    if (std::ranges::any_of(text, [](char c) { return static_cast<unsigned char>(c) > 127; }))
        text = lowered = lowerUtf8(std::string(text));
    std::string key;
    key.reserve(text.size() + 2);
    for (std::size_t i = 0; i < text.size();) {
        if (!isDigit(text[i])) {
            key += lowerAscii(text[i++]);
            continue;
        }
        while (i < text.size() && text[i] == '0')
            ++i;
        const std::size_t first = i;
        while (i < text.size() && isDigit(text[i]))
            ++i;
        // A longer number is a larger one.
        key += '0';
        key += static_cast<char>(std::min<std::size_t>(i - first, 255));
        key += text.substr(first, i - first);
    }
    return key;
}

} // namespace megatex
