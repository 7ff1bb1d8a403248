#include "scene/gltf/draco.h"

#include <draco/compression/decode.h>

namespace verso::scene::gltf {
namespace {

std::optional<ComponentType> component_type(draco::DataType type) {
    switch (type) {
    case draco::DT_INT8: return ComponentType::int8;
    case draco::DT_UINT8: return ComponentType::uint8;
    case draco::DT_INT16: return ComponentType::int16;
    case draco::DT_UINT16: return ComponentType::uint16;
    case draco::DT_UINT32: return ComponentType::uint32;
    case draco::DT_FLOAT32: return ComponentType::float32;
    default: return std::nullopt;
    }
}

} // namespace

DracoMesh::DracoMesh(Source& source, Json extension) : source_(source), extension_(std::move(extension)) {
    const Bytes bytes = source.view(extension_["bufferView"]);
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) extension_.reject("cannot be decoded: {}", decoded.status().error_msg_string());
    mesh_ = std::move(decoded).value();
}

DracoMesh::~DracoMesh() = default;

std::vector<uint32_t> DracoMesh::triangles() const {
    source_.budget().spend(mesh_->num_faces(), 3 * sizeof(uint32_t), extension_.path());
    std::vector<uint32_t> indices;
    indices.reserve(3 * size_t(mesh_->num_faces()));
    for (draco::FaceIndex face(0); face < mesh_->num_faces(); ++face)
        for (const draco::PointIndex& corner : mesh_->face(face)) indices.push_back(corner.value());
    return indices;
}

std::optional<Elements> DracoMesh::attribute(std::string_view name, const Json& accessor) const {
    const Json id = extension_["attributes"][name];
    if (!id) return std::nullopt;
    const draco::PointAttribute* stored = mesh_->GetAttributeByUniqueId(uint32_t(id.whole()));
    const std::optional<ComponentType> type = stored ? component_type(stored->data_type()) : std::nullopt;
    if (!type) id.reject("names no attribute of the compressed mesh that glTF allows");

    Elements elements{id, mesh_->num_points(), size_t(stored->num_components()), *type, accessor["normalized"].flag()};
    source_.allocate(elements);
    for (draco::PointIndex point(0); point < mesh_->num_points(); ++point) {
        const draco::AttributeValueIndex value = stored->mapped_index(point);
        if (value.value() >= stored->size()) id.reject("has damaged data");
        std::memcpy(elements.storage->data() + point.value() * elements.stride, stored->GetAddress(value),
                    elements.stride);
    }
    return elements;
}

} // namespace verso::scene::gltf
