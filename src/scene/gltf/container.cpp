#include "scene/gltf/container.h"

#include "base/ranges.h"
#include "scene/files/formats.h"
#include "scene/files/text.h"

#include <cstring>

namespace verso::scene::gltf {
namespace {

using namespace std::string_view_literals;

/// Writers miscount the whole length and forget padding, so chunks are found by their own headers.
Container split_glb(Bytes file, Warnings& warnings) {
    constexpr size_t header = 12, chunk_header = 8;
    const auto word = [&](size_t offset) {
        uint32_t value = 0;
        std::memcpy(&value, &file[offset], sizeof value);
        return value;
    };
    const auto starts_chunk = [&](size_t offset, std::string_view type) {
        return fits(offset, chunk_header, file.size()) && as_text(file.subspan(offset + 4, 4)) == type;
    };
    if (file.size() >= header && word(4) != 2)
        refuse(ErrorCode::bad_file, "it is GLB version {}, and only 2 is read", word(4));
    if (file.size() < header + chunk_header || !fits(header + chunk_header, word(header), file.size()))
        refuse(ErrorCode::bad_file, "it is cut short: its {} bytes end within its JSON", file.size());
    if (!starts_chunk(header, "JSON")) refuse(ErrorCode::bad_file, "its first chunk is not JSON");
    if (word(8) > file.size())
        warnings.add("length", fmt::format("its header says {} bytes, but it has {}", word(8), file.size()));

    Container container{.json = as_text(file.subspan(header + chunk_header, word(header)))};
    for (size_t offset = header; fits(offset, chunk_header, file.size());) {
        if (starts_chunk(offset, "BIN\0"sv)) {
            const Bytes rest = file.subspan(offset + chunk_header);
            container.binary = rest.first(std::min<size_t>(word(offset), rest.size()));
            break;
        }
        offset += chunk_header + word(offset);
        if (!starts_chunk(offset, "BIN\0"sv)) offset = round_up(offset, 4);
    }
    return container;
}

} // namespace

Container open_container(Bytes file, Warnings& warnings) {
    Container container = as_text(file).starts_with("glTF") ? split_glb(file, warnings) : Container{as_text(file)};
    std::string_view& json = container.json;
    if (json.starts_with("\xEF\xBB\xBF")) json.remove_prefix(3);
    json = json.substr(0, json.find_last_not_of("\0 \t\r\n\x1a"sv) + 1); // Padding, or DOS's end of file.
    if (!looks_like_json(json)) {
        if (const ModelFormat format = format_of(file, ""); format != ModelFormat::gltf)
            refuse(ErrorCode::bad_file, "it is {} file; convert it to glTF, or read it with load_model",
                   name_of(format));
        refuse(ErrorCode::bad_file, "its first chunk is not JSON");
    }

    constexpr size_t most_json = 1 << 30;
    if (json.size() > most_json)
        refuse(ErrorCode::limit_exceeded, "its JSON is longer than the limit of {} MiB", most_json >> 20);
    return container;
}

} // namespace verso::scene::gltf
