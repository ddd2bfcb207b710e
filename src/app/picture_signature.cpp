#include "app/picture_file.hpp"

#include <algorithm>
#include <fstream>

namespace megatex::app {

const std::string_view PictureFile::signature =
    R"(<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)"
    R"(<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreatorTool="megatex"/></rdf:RDF></x:xmpmeta>)";

bool PictureFile::wrote(const std::string& path) {
    // PNG and JPEG have their metadata at the start; TIFF and WebP at the end.
    constexpr std::streamoff reach = 1 << 16;
    std::ifstream file(path, std::ios::binary | std::ios::ate);
    const std::streamoff size = file.tellg();
    if (size <= 0)
        return false;
    std::string bytes(static_cast<std::size_t>(std::min(size, reach)), '\0');
    for (const std::streamoff start : {std::streamoff{0}, size - std::ssize(bytes)})
        if (file.seekg(start).read(bytes.data(), std::ssize(bytes)) &&
            (bytes.find(signature) != std::string::npos ||
             bytes.find("XtDrawnByMegatex") != std::string::npos))
            return true;
    return false;
}

} // namespace megatex::app
