#include "scene/render/geometry.h"

#include "base/fail.h"
#include "scene/render/triangle_order.h"
#include "scene/render/uploaded_model.h"
#include "scene/shapes.h"

#include <algorithm>

namespace verso::scene {
namespace {

/// Of the two triangles of a point's square.
constexpr std::array<uint32_t, 6> square_corners{0, 1, 2, 2, 1, 3};

Bytes bytes_in(const Vertices& vertices, Stream stream) {
    return std::array{
        bytes_of(vertices.positions), bytes_of(vertices.normals), bytes_of(vertices.tangents),
        bytes_of(vertices.uvs[0]),    bytes_of(vertices.uvs[1]),  bytes_of(vertices.colors)}[size_t(stream)];
}

template <class VertexOf>
std::vector<std::byte> gathered(const Vertices& vertices, Stream stream, size_t count, const VertexOf& vertex_of) {
    const Bytes all = bytes_in(vertices, stream);
    const size_t size = all.size() / vertices.positions.size();
    std::vector<std::byte> bytes(count * size);
    for (size_t index = 0; index < count; ++index)
        std::copy_n(&all[vertex_of(index) * size], size, &bytes[index * size]);
    return bytes;
}

/// Each vertex four times over.
std::vector<std::byte> corners_of_squares(const Vertices& vertices, Stream stream) {
    return gathered(vertices, stream, 4 * vertices.positions.size(), [](size_t corner) { return corner / 4; });
}

std::vector<uint32_t> triangles_of_squares(std::span<const uint32_t> points) {
    std::vector<uint32_t> indices;
    indices.reserve(square_corners.size() * points.size());
    for (const uint32_t point : points)
        for (const uint32_t corner : square_corners) indices.push_back(4 * point + corner);
    return indices;
}

/// For each of the primitive's own indices.
size_t corners_drawn(const Part& part) { return part.traits.has(Trait::squares) ? square_corners.size() : 1; }

/// The list of the model's that feeds one of the shader's inputs. Positions stand in for those that it ignores.
Stream source_of(Stream input, Traits traits, const Vertices& vertices, uint32_t shared_uv_set) {
    const auto uv_set = [&](uint32_t set) {
        return (set == 1 && !vertices.uvs[1].empty()) || vertices.uvs[0].empty() ? Stream::uv1 : Stream::uv0;
    };
    const bool separate = traits.has(Trait::separate_uvs);
    switch (input) {
    case Stream::normals: return traits.has(Trait::normals) ? input : Stream::positions;
    case Stream::tangents: return traits.has(Trait::tangents) ? input : Stream::positions;
    case Stream::uv0: return traits.has(Trait::uvs) ? uv_set(separate ? 0 : shared_uv_set) : Stream::positions;
    case Stream::uv1: return separate ? uv_set(1) : Stream::positions;
    case Stream::colors: return traits.has(Trait::colors) ? input : Stream::positions;
    default: return Stream::positions;
    }
}

} // namespace

Result<Feed> Geometry::feed(const Part& part, Traits traits) {
    const bool by_corner = traits.has(Trait::numbered);
    Feed feed{.mesh = {.count = uint32_t(part.primitive->indices.size() * corners_drawn(part))}};
    if (by_corner) {
        VERSO_TRY_ASSIGN(feed.mesh.vertices[stream_count], numbers_of(part));
    } else {
        VERSO_TRY_ASSIGN(feed.mesh.indices, indices_of(part));
    }
    for (size_t input = 0; input < stream_count; ++input) {
        const Stream source = source_of(Stream(input), traits, part.vertices(), part.shared_uv_set);
        if (source == Stream::uv1) feed.second_uv_sets |= Stream(input) == Stream::uv0 ? 1 : 2;
        VERSO_TRY_ASSIGN(feed.mesh.vertices[input], stream_of(part, source, by_corner));
    }
    return feed;
}

Result<Feed> Geometry::edge_feed(const Part& part) {
    const std::vector<uint32_t>& corners = part.primitive->indices;
    Buffer& buffer = edges_[part.primitive];
    if (!buffer) {
        std::vector<uint32_t> ends;
        ends.reserve(2 * corners.size());
        for (size_t first = 0; first + 3 <= corners.size(); first += 3)
            for (const size_t corner : {0, 1, 1, 2, 2, 0}) ends.push_back(corners[first + corner]);
        VERSO_TRY_ASSIGN(
            buffer, device_.create_buffer({.usage = Usage::index, .contents = bytes_of(ends), .label = "mesh edges"}));
    }
    Feed feed = part.feed;
    feed.mesh.indices = buffer.handle();
    feed.mesh.count = uint32_t(6 * shape_count(*part.primitive));
    return feed;
}

Result<BufferHandle> Geometry::indices_of(const Part& part) {
    const Primitive& primitive = *part.primitive;
    Buffer& buffer = indices_[&primitive];
    if (buffer) return buffer.handle();
    const std::vector<glm::vec3>& positions = part.vertices().positions;
    std::vector<uint32_t> remade;
    if (part.traits.has(Trait::squares))
        remade = triangles_of_squares(primitive.indices);
    else if (!part.has_layers && is_scattered(primitive, positions.size()))
        remade = sorted_by_place(primitive.indices, positions);
    const Bytes indices = bytes_of(remade.empty() ? primitive.indices : remade);
    VERSO_TRY_ASSIGN(buffer,
                     device_.create_buffer({.usage = Usage::index, .contents = indices, .label = "mesh indices"}));
    return buffer.handle();
}

Result<BufferHandle> Geometry::numbers_of(const Part& part) {
    const Primitive& primitive = *part.primitive;
    Corners& corners = corners_[&primitive];
    if (corners.numbers) return corners.numbers.handle();
    const std::vector<uint32_t> shapes = numbers_of_shapes(primitive, part.first_shape);
    const std::vector<uint32_t> indices =
        part.traits.has(Trait::squares) ? triangles_of_squares(primitive.indices) : primitive.indices;
    const size_t corners_of_a_shape = indices.size() / shapes.size();
    std::vector<glm::uvec2> numbers(indices.size());
    for (size_t corner = 0; corner < indices.size(); ++corner)
        numbers[corner] = {indices[corner], shapes[corner / corners_of_a_shape] + 1};
    corners.list = primitive.vertices;
    VERSO_TRY_ASSIGN(
        corners.numbers,
        device_.create_buffer({.usage = Usage::vertex, .contents = bytes_of(numbers), .label = "triangle ids"}));
    return corners.numbers.handle();
}

Result<BufferHandle> Geometry::stream_of(const Part& part, Stream stream, bool by_corner) {
    const Primitive& primitive = *part.primitive;
    const bool squares = part.traits.has(Trait::squares);
    Buffer& buffer =
        (by_corner ? corners_[&primitive].streams : streams_[{primitive.vertices, squares}])[size_t(stream)];
    if (buffer) return buffer.handle();

    std::vector<std::byte> remade;
    if (by_corner) {
        const size_t each = corners_drawn(part);
        remade = gathered(part.vertices(), stream, each * primitive.indices.size(),
                          [&](size_t corner) { return primitive.indices[corner / each]; });
    } else if (squares) {
        remade = corners_of_squares(part.vertices(), stream);
    }
    const Bytes contents = remade.empty() ? bytes_in(part.vertices(), stream) : remade;
    VERSO_TRY_ASSIGN(buffer,
                     device_.create_buffer({.usage = Usage::vertex, .contents = contents, .label = "mesh vertices"}));
    return buffer.handle();
}

Result<void> Geometry::rewrite(uint32_t list, Stream stream) {
    const Vertices& vertices = model_.vertices[list];
    for (auto& [primitive, corners] : corners_)
        if (corners.list == list) corners.streams[size_t(stream)] = {};
    if (const Buffer& plain = streams_[{list, false}][size_t(stream)])
        VERSO_TRY(device_.write_buffer(plain, 0, bytes_in(vertices, stream)));
    if (const Buffer& squares = streams_[{list, true}][size_t(stream)])
        VERSO_TRY(device_.write_buffer(squares, 0, corners_of_squares(vertices, stream)));
    return {};
}

} // namespace verso::scene
