#pragma once

#include "scene/gltf/accessor.h"

namespace draco {
class Mesh;
}

namespace verso::scene::gltf {

/// A primitive's KHR_draco_mesh_compression, decoded at first need. The library believes the counts in its data, so
/// each is put to the budget before the library acts on it.
class DracoMesh {
public:
    /// Reads only the counts at the start of the data.
    DracoMesh(Source& source, Json extension);
    DracoMesh(const DracoMesh&) = delete;
    DracoMesh& operator=(const DracoMesh&) = delete;
    ~DracoMesh();

    size_t index_count() const { return 3 * size_t(faces_); }
    /// Seams in an attribute can add more.
    size_t fewest_vertices() const { return vertices_; }
    /// Absent if the attribute is not among the compressed ones.
    Json id_of(std::string_view attribute) const { return extension_["attributes"][attribute]; }

    std::vector<uint32_t> triangles();
    /// It holds until the next call.
    Accessor attribute(const Json& id, const Json& accessor);

private:
    const draco::Mesh& mesh();

    const Budget& budget_;
    Json extension_;
    Bytes packed_;
    bool edgebreaker_ = false;
    uint32_t faces_ = 0, vertices_ = 0;
    std::unique_ptr<draco::Mesh> mesh_;
    std::vector<std::byte> attribute_;
};

} // namespace verso::scene::gltf
