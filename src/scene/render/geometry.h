// A model's indices and vertices on the device. Each buffer is made when a draw first needs it.
#pragma once

#include "scene/render/variant.h"

namespace verso::scene {

struct Part;

/// What a draw of a part reads.
struct Feed {
    verso::Mesh mesh{};
    uint32_t second_uv_sets = 0; ///< Bit 0 or 1 is set if that input of the shader holds the second set.
};

class Geometry {
public:
    Geometry(Device& device, const Model& model) : device_(device), model_(model) {}

    /// For the part with these traits, which need not be its own.
    Result<Feed> feed(const Part& part, Traits traits);
    /// For the part's triangles as three lines each.
    Result<Feed> edge_feed(const Part& part);
    /// For when that much of the model has changed.
    Result<void> rewrite(uint32_t list, Stream stream);

private:
    using Streams = std::array<Buffer, stream_count>;

    /// WebGL2 has no gl_PrimitiveID, and a vertex that shapes share cannot carry their numbers. So for those, each
    /// corner of each shape is a vertex of its own.
    struct Corners {
        uint32_t list = 0;
        Streams streams;
        Buffer numbers; ///< For each corner, the index that it would have had, and its shape's id.
    };

    Result<BufferHandle> indices_of(const Part& part);
    Result<BufferHandle> numbers_of(const Part& part);
    Result<BufferHandle> stream_of(const Part& part, Stream stream, bool by_corner);

    Device& device_;
    const Model& model_;
    std::map<const Primitive*, Buffer> indices_, edges_;
    /// By the model's list of vertices, and whether each of those comes four times, for squares.
    std::map<std::pair<uint32_t, bool>, Streams> streams_;
    std::map<const Primitive*, Corners> corners_;
};

} // namespace verso::scene
