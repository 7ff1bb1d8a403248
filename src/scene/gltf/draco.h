#pragma once

#include "scene/gltf/source.h"

namespace draco {
class Mesh;
}

namespace verso::scene::gltf {

/// A primitive's KHR_draco_mesh_compression, decoded.
class DracoMesh {
public:
    DracoMesh(Source& source, Json extension);
    DracoMesh(const DracoMesh&) = delete;
    DracoMesh& operator=(const DracoMesh&) = delete;
    ~DracoMesh();

    std::vector<uint32_t> triangles() const;
    /// Nothing if the attribute is not among the compressed ones.
    std::optional<Elements> attribute(std::string_view name, const Json& accessor) const;

private:
    Source& source_;
    Json extension_;
    std::unique_ptr<draco::Mesh> mesh_;
};

} // namespace verso::scene::gltf
