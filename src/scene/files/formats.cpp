#include "scene/files/formats.h"

#include "scene/files/flaws.h"
#include "scene/files/text.h"
#include "scene/formats/lines.h"
#include "scene/formats/stl.h"

#include <algorithm>
#include <array>

namespace verso::scene {
namespace {

void refuse_other_kinds(Bytes file) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kinds{{
        {"\xff\xfe", "is text in UTF-16; save it as UTF-8"},
        {"\xfe\xff", "is text in UTF-16; save it as UTF-8"},
        {"PK\3\4", "is a ZIP archive, as USDZ and 3MF files are too; unpack it, or convert it to glTF"},
        {"\x1f\x8b", "is compressed with gzip; unpack it"},
        {"Kaydara FBX", "is an FBX file; convert it to glTF"},
        {"; FBX", "is an FBX file; convert it to glTF"},
        {"BLENDER", "is a Blender file; export it as glTF"},
        {"<?xml", "is XML, as COLLADA is; convert it to glTF"},
        {"<", "is a web page or XML; fetch the model itself"},
    }};
    if (file.empty()) refuse(ErrorCode::bad_file, "it is empty");
    if (is_lfs_pointer(file)) refuse(ErrorCode::bad_file, "it is a Git LFS pointer, not the model; run `git lfs pull`");
    for (const auto& [signature, words] : kinds)
        if (as_text(file).starts_with(signature)) refuse(ErrorCode::bad_file, "it {}", words);
}

/// OBJ has no signature, and its first vertex may come after long comments.
bool has_obj_vertex(const Text& text) {
    for (Lines lines(text, text.all()); lines.next();)
        if (lines.word() == "v") return true;
    return false;
}

} // namespace

std::string_view name_of(ModelFormat format) {
    constexpr std::array<std::string_view, 5> names{"a glTF", "an OBJ", "a PLY", "an STL", "an STL"};
    return names[size_t(format)];
}

bool looks_like_json(std::string_view text) {
    const size_t first = text.find_first_not_of(" \t\r\n");
    return first != std::string_view::npos && std::string_view("{[/").find(text[first]) != std::string_view::npos;
}

bool is_lfs_pointer(Bytes file) {
    return as_text(file).starts_with("version ") && as_text(file).substr(0, 64).find("git-lfs") != std::string::npos;
}

ModelFormat format_of(Bytes file, std::string_view path) {
    // A binary STL begins with any 80 bytes at all, often with "solid".
    if (is_whole_binary_stl(file)) return ModelFormat::binary_stl;
    const Text text(as_text(file));
    if (text.all().starts_with("//") && has_obj_vertex(text))
        return ModelFormat::obj; // JSON may have such a comment too.
    if (text.all().starts_with("glTF") || looks_like_json(text.all())) return ModelFormat::gltf;
    refuse_other_kinds(file);

    Lines lines(text, text.all());
    const std::string first = lines.next() ? ascii_lower(lines.word().substr(0, 8)) : "";
    const std::string extension = ascii_lower(path.substr(std::min(path.rfind('.'), path.size())));
    const bool is_binary = as_text(file).substr(0, 512).find('\0') != std::string_view::npos;
    if (first == "ply") return ModelFormat::ply;
    if (first.starts_with("solid") && !is_binary) return ModelFormat::text_stl;
    if (is_binary && (first.starts_with("solid") || extension == ".stl" || has_binary_stl_length(file)))
        return ModelFormat::binary_stl;
    if (!is_binary && (extension == ".obj" || has_obj_vertex(text))) return ModelFormat::obj;
    refuse(ErrorCode::bad_file, "it is not glTF, GLB, OBJ, PLY or STL; convert it to one of those");
}

} // namespace verso::scene
