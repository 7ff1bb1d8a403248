// The statements of an OBJ file, read by several threads into plain lists.
#pragma once

#include "scene/formats/import.h"
#include "scene/formats/lines.h"

namespace verso::scene::obj {

constexpr uint32_t none = UINT32_MAX;
/// Marks a vertex without a color among others that have one. No real color equals it, since their alpha is 1.
inline const glm::vec4 no_color(0);

/// Indices into the file's three lists, counted from 0. The last two may be `none`.
struct Corner {
    uint32_t position = none, uv = none, normal = none;
    bool operator==(const Corner&) const = default;
};

/// A line that holds a shape, or says something about the shapes after it.
struct Statement {
    enum class Kind : uint8_t { points, line, face, object, group, material, smoothing, library };
    Kind kind;
    uint32_t corners; ///< Of a shape. Any other kind has a text.
};

/// The statements of one piece of the file, with their corners and texts in the same order.
struct Run {
    std::vector<Statement> statements;
    std::vector<Corner> corners;
    std::vector<std::string_view> texts;
    const char *stray_index = nullptr, *curve = nullptr; ///< Where each flaw is first met, for a warning.
};

struct Lists {
    std::vector<glm::dvec3> positions;
    std::vector<glm::vec4> colors; ///< Empty, or one for each position, as the file has them.
    std::vector<glm::vec2> uvs;
    std::vector<glm::vec3> normals;
    std::vector<Run> runs;
};

/// The file, with each line that ends in a backslash joined to the next. `storage` is used only if there is one.
std::string_view with_lines_joined(Import& import, std::string& storage);

Lists read_lists(Import& import, const Text& text);

} // namespace verso::scene::obj
