// What the readers of OBJ, PLY and STL share. Those formats are lists of vertices and polygons, with no hierarchy, no
// units and few rules, so each reader is lenient about spelling and refuses only what it would have to guess.
#pragma once

#include <verso/scene/pose.h>

#include "scene/files/budget.h"
#include "scene/files/file_finder.h"

#include <functional>

namespace verso::scene {

/// One file on its way to becoming a model.
class Import {
public:
    Import(Bytes file, AssetFolders folders, Budget budget, uint32_t threads)
        : file(file), budget(std::move(budget)), finder(std::move(folders), warnings), threads_(threads) {}
    Import(const Import&) = delete;
    Import& operator=(const Import&) = delete;
    ~Import() = default;

    Bytes file;
    Budget budget;
    Warnings warnings;
    FileFinder finder;
    Model model;

    /// Pays for a list, and refuses one that 32-bit indices could not reach.
    void spend(uint64_t count, uint64_t each, std::string_view purpose);
    /// Runs `read` for each index, on several threads. If any is refused, the lowest one's refusal is thrown.
    void in_parallel(size_t count, const std::function<void(size_t)>& read) const;

    /// Far from the origin, as surveys are, a model would lose its shape in floats. There the floats are measured
    /// from its center, and `finish` moves every node back to that. Gives the point that they are measured from.
    glm::dvec3 choose_origin(const Bounds& all);
    /// All of its positions, as such floats.
    std::vector<glm::vec3> narrow(std::span<const glm::dvec3> positions);
    /// Gives the index of a node with a mesh of its own, which has the same index.
    uint32_t add_node(std::string_view name);
    /// A material for shapes that have none: gray, or white under vertex colors.
    uint32_t add_plain_material(bool has_colors);
    /// Reads each file once, however often it is named.
    uint32_t add_picture(const FileName& name);

    void warn_of_short_face() {
        warnings.add("short face", "it has faces of fewer than 3 corners, which are left out");
    }

    /// Leaves out what is not finite, and refuses a model that then has nothing to draw.
    Model finish();

private:
    /// A scan keeps the vertex colors that its texture was made from, and the two must not be multiplied.
    void drop_colors_under_textures(uint32_t list);

    uint32_t threads_;
    glm::dvec3 origin_{0};
    std::map<std::string, uint32_t> pictures_; ///< By path.
};

Material plain_material(bool has_colors);

/// These formats hold colors as a screen shows them: in sRGB, from 0 to 1, or to 255 if any is plainly past 1.
void make_linear(std::span<glm::vec4> colors);

/// 0, 1, 2 and so on.
std::vector<uint32_t> each_index(size_t count);

} // namespace verso::scene
