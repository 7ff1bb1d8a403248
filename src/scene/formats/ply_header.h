// A PLY file's header, which says what each record of its body holds.
#pragma once

#include "scene/formats/lines.h"

namespace verso::scene::ply {

enum class Encoding : uint8_t { text, little_endian, big_endian };
enum class Type : uint8_t { int8, uint8, int16, uint16, int32, uint32, float32, float64, int64, uint64 };
size_t size_of(Type type);

/// What Verso makes of a property. The last three are lists.
enum class Use : uint8_t {
    x,
    y,
    z,
    nx,
    ny,
    nz,
    u,
    v,
    red,
    green,
    blue,
    alpha,
    packed_color, ///< 0xRRGGBB, as robotics software keeps it: often in the bits of a float.
    splat_red,    ///< A Gaussian splat's color is spherical harmonics, of which these three are the constant terms.
    splat_green,
    splat_blue,
    picture,
    from,
    to,
    none,
    corners,
    uvs,
    list
};
constexpr size_t scalar_uses = size_t(Use::none) + 1;

struct Property {
    Use use;
    Type type;
    Type count_type; ///< For a list.
    bool is_list() const { return use > Use::none; }
};

struct Element {
    enum class Kind : uint8_t { vertex, face, strips, edge, other };
    Kind kind;
    std::string_view name;
    uint64_t count;
    std::vector<Property> properties{};

    const Property* find(Use use) const;
    bool has(std::initializer_list<Use> uses) const;
};

struct Header {
    Encoding encoding = Encoding::text;
    std::vector<Element> elements;
    std::vector<std::string_view> pictures; ///< MeshLab names them in comments.
    std::string_view body;

    const Element* find(Element::Kind kind) const;
};

Header read_header(const Text& text);

} // namespace verso::scene::ply
