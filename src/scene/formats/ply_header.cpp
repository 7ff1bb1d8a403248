#include "scene/formats/ply_header.h"

#include "scene/names.h"

#include <algorithm>
#include <array>

namespace verso::scene::ply {
namespace {

struct TypeFacts {
    std::string_view name, sized_name;
    size_t bytes;
};
constexpr std::array<TypeFacts, 10> types{{{"char", "int8", 1},
                                           {"uchar", "uint8", 1},
                                           {"short", "int16", 2},
                                           {"ushort", "uint16", 2},
                                           {"int", "int32", 4},
                                           {"uint", "uint32", 4},
                                           {"float", "float32", 4},
                                           {"double", "float64", 8},
                                           {"int64", "int64", 8},
                                           {"uint64", "uint64", 8}}};

/// The names that writers give each Use, in its order.
constexpr std::array<std::array<std::string_view, 4>, size_t(Use::none)> scalar_names{{
    {"x"},
    {"y"},
    {"z"},
    {"nx", "normal_x"},
    {"ny", "normal_y"},
    {"nz", "normal_z"},
    {"s", "u", "texture_u", "texture_s"},
    {"t", "v", "texture_v", "texture_t"},
    {"red", "r", "diffuse_red"},
    {"green", "g", "diffuse_green"},
    {"blue", "b", "diffuse_blue"},
    {"alpha", "a", "diffuse_alpha"},
    {"rgb", "rgba"},
    {"f_dc_0"},
    {"f_dc_1"},
    {"f_dc_2"},
    {"texnumber"},
    {"vertex1"},
    {"vertex2"},
}};

Type read_type(Lines& line, std::string_view word) {
    for (size_t type = 0; type < types.size(); ++type)
        if (spells(word, types[type].name) || spells(word, types[type].sized_name)) return Type(type);
    line.reject("has the type {}, which PLY does not have", quote(word));
}

Use use_of(std::string_view name, bool is_list) {
    if (is_list) {
        if (spells(name, "vertex_indices") || spells(name, "vertex_index")) return Use::corners;
        return spells(name, "texcoord") ? Use::uvs : Use::list;
    }
    for (size_t use = 0; use < scalar_names.size(); ++use)
        for (const std::string_view known : scalar_names[use])
            if (!known.empty() && spells(name, known)) return Use(use);
    return Use::none;
}

void read_property(Lines& line, Element& element) {
    const std::string_view first = line.word();
    const bool is_list = spells(first, "list");
    const Type count_type = read_type(line, is_list ? line.word() : first);
    const Type type = is_list ? read_type(line, line.word()) : count_type;
    Use use = use_of(line.word(), is_list);
    if (element.find(use) != nullptr || (use == Use::packed_color && size_of(type) != 4))
        use = is_list ? Use::list : Use::none;
    element.properties.push_back({use, type, count_type});
}

void read_element(Lines& line, Header& header) {
    using enum Element::Kind;
    const std::string_view name = line.word();
    int64_t count = 0;
    if (!line.has_word() || !line.take(count) || !line.is_between_words() || count < 0)
        line.reject("does not say how many there are of {}", quote(name));
    const Element::Kind kind = spells(name, "vertex")      ? vertex
                               : spells(name, "face")      ? face
                               : spells(name, "tristrips") ? strips
                               : spells(name, "edge")      ? edge
                                                           : other;
    if (kind != other && header.find(kind) != nullptr) line.reject("declares {} a second time", quote(name));
    header.elements.push_back({kind, name, uint64_t(count)});
}

Encoding read_encoding(Lines& line) {
    const std::string_view word = line.word();
    if (spells(word, "ascii")) return Encoding::text;
    if (spells(word, "binary_little_endian")) return Encoding::little_endian;
    if (spells(word, "binary_big_endian")) return Encoding::big_endian;
    line.reject("has the format {}, which PLY does not have", quote(word));
}

} // namespace

size_t size_of(Type type) { return types[size_t(type)].bytes; }

const Property* Element::find(Use use) const {
    const auto found = std::ranges::find(properties, use, &Property::use);
    return found == properties.end() ? nullptr : &*found;
}

bool Element::has(std::initializer_list<Use> uses) const {
    return std::ranges::all_of(uses, [&](Use use) { return find(use) != nullptr; });
}

const Element* Header::find(Element::Kind kind) const {
    const auto found = std::ranges::find(elements, kind, &Element::kind);
    return found == elements.end() ? nullptr : &*found;
}

Header read_header(const Text& text) {
    constexpr size_t most_declarations = 4096;
    Header header;
    bool has_encoding = false;
    size_t declarations = 0;
    for (Lines line(text, text.all()); line.next();) {
        const std::string_view keyword = line.word();
        if (spells(keyword, "end_header")) {
            if (!has_encoding) line.reject("ends the header, which has no format");
            header.body = line.following();
            return header;
        }
        if (spells(keyword, "format")) {
            header.encoding = read_encoding(line);
            has_encoding = true;
        } else if (spells(keyword, "element")) {
            read_element(line, header);
        } else if (spells(keyword, "property")) {
            if (header.elements.empty()) line.reject("has a property before any element");
            read_property(line, header.elements.back());
        } else if (spells(keyword, "comment") && spells(line.word(), "texturefile")) {
            header.pictures.push_back(line.rest());
        } else {
            continue; // Some writers put comments there with no keyword.
        }
        if (++declarations > most_declarations)
            refuse(ErrorCode::limit_exceeded, "its header has more than the limit of {} declarations",
                   most_declarations);
    }
    refuse(ErrorCode::bad_file, "it is cut short: its header has no \"end_header\"");
}

} // namespace verso::scene::ply
