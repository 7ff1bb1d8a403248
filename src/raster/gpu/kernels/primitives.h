// From a primitive's number to its triangles on the screen. No vertex is stored: whoever needs a triangle shades its
// vertices again. A card has arithmetic to spare, and so no buffer has to hold what the host cannot bound.
#pragma once

#include "raster/gpu/kernels/boxes.h"
#include "raster/gpu/kernels/clipped_parts.h"
#include "raster/rules/setup.h"
#include "raster/rules/vertices.h"

VERSO_BEGIN_KERNELS

constexpr uint32_t part_bits = 4;
static_assert(clipping::Polygon<max_clip_distances>::max_points - 2 <= 1 << part_bits);

VERSO_INLINE uint32_t triangle_id(uint32_t primitive, uint32_t part) { return primitive << part_bits | part; }
VERSO_INLINE uint32_t primitive_of(uint32_t triangle) { return triangle >> part_bits; }
VERSO_INLINE uint32_t part_of(uint32_t triangle) { return triangle % (1 << part_bits); }

VERSO_INLINE uint32_t draw_index(const uint32_t* list, uint32_t packet) { return list == nullptr ? 0 : list[packet]; }
VERSO_INLINE const Draw& draw_of(const DrawTable& table, uint32_t primitive) {
    return table.draws[draw_index(table.by_packet, primitive / packet_primitives)];
}

VERSO_INLINE uint32_t index_at(const Draw& draw, uint32_t position) {
    const std::byte* indices = in_global(draw.indices);
    return draw.index_bytes == 2 ? reinterpret_cast<const uint16_t*>(indices)[draw.first + position]
                                 : reinterpret_cast<const uint32_t*>(indices)[draw.first + position];
}
VERSO_INLINE uint32_t restart_index(const Draw& draw) { return draw.index_bytes == 2 ? UINT16_MAX : UINT32_MAX; }

/// A primitive's place in its draw.
struct Primitive {
    VERSO_INLINE Primitive(const Draw& draw, uint32_t number)
        : instance(draw.first_instance),
          local(number - draw.first_packet * packet_primitives),
          exists(local < draw.primitives) {
        local += draw.skipped_primitives;
        // The product falls short of the quotient by one at most.
        uint32_t instances = __nvvm_mulhi_ui(local, draw.per_primitives_in_instance);
        instances += local - instances * draw.primitives_in_instance >= draw.primitives_in_instance;
        instance += instances;
        local -= instances * draw.primitives_in_instance;
    }

    /// The index that its corner has in the draw, before any base vertex.
    VERSO_INLINE uint32_t index_of(const Draw& draw, uint32_t corner) const {
        const Topology topology = settings().topology;
        if (topology == Topology::triangle_strip && corner != 0 &&
            (draw.index_bytes == 0 ? local : in_global(draw.odd_triangles)[local / 32] >> local % 32) % 2 == 1)
            corner = 3 - corner;
        const uint32_t position = (is_strip(topology) ? local : local * corners_of(topology)) + corner;
        return draw.index_bytes == 0 ? draw.first + position : index_at(draw, position);
    }

    uint32_t instance, local;
    bool exists; ///< It is not past the end of its draw.
};

/// Before either form of the vertex shader is pasted.
VERSO_INLINE void begin_vertex(const Draw& draw, uint32_t index, uint32_t instance) {
    const uint32_t vertex = index + draw.base_vertex;
    BatchRegisters<offsetof(Batch, vertex_index)>::set({as_float(splat(vertex))});
    BatchRegisters<offsetof(Batch, instance_index)>::set({as_float(splat(instance))});
    give<Bank::context>(VertexContext{draw.streams});
}

struct Triangle {
    std::array<Corner, 3> corners{}; ///< Clockwise, in subpixels from the attachment's corner.
    Box box;                         ///< Empty if it is not drawn.
    uint32_t faces_back = 0;
    uint32_t parts = 0; ///< Of its primitive.
    bool is_clipped = false;
    std::array<uint32_t, 3> sources{0, 1, 2}; ///< The corner of the clipped primitive whose varyings each has.
};

VERSO_INLINE Corner corner_at(const Int4& screen) { return std::bit_cast<Corner>(screen); }
VERSO_INLINE Corner corner_at(const Int4& screen, float dx, float dy) {
    return {as_float(screen[0]) + splat(dx), as_float(screen[1]) + splat(dy), as_float(screen[2]), as_float(screen[3])};
}

/// Lines and points become two triangles each, which share their first corner.
VERSO_INLINE void widen(Triangle& triangle, const ScreenCorners& screen, uint32_t part) {
    const Int4 &from = screen[0], &to = screen[1];
    auto& corners = triangle.corners;
    triangle.parts *= 2;
    if (settings().topology == Topology::points) {
        constexpr float half = clipping::half_pixel;
        corners = {corner_at(from, -half, -half), corner_at(from, half, part == 0 ? -half : half),
                   corner_at(from, part == 0 ? half : -half, half)};
        triangle.sources = {0, 0, 0};
        return;
    }
    const auto along = [&](uint32_t axis) { return (as_float(to[axis]) - as_float(from[axis])).raw; };
    const auto [dx, dy] = clipping::half_width(along(0), along(1), settings().samples);
    if (part == 0)
        corners = {corner_at(from, -dx, -dy), corner_at(to, -dx, -dy), corner_at(to, dx, dy)};
    else
        corners = {corner_at(from, -dx, -dy), corner_at(to, dx, dy), corner_at(from, dx, dy)};
    triangle.sources = {0, 1, part == 0 ? 1u : 0u};
}

/// Turns it clockwise, and gives it a box unless it is culled or encloses no sample.
VERSO_INLINE Triangle triangle_from(const ScreenCorners& screen, uint32_t part, uint32_t parts, Region bounds) {
    const PipelineSettings pipeline = settings();
    Triangle triangle{.parts = parts};
    auto& [a, b, c] = triangle.corners;
    if (corners_of(pipeline.topology) == 3)
        triangle.corners = {corner_at(screen[0]), corner_at(screen[1]), corner_at(screen[2])};
    else
        widen(triangle, screen, part);

    const float area = signed_area(a.x, a.y, b.x, b.y, c.x, c.y).raw;
    const bool clockwise = area > 0;
    if (!clockwise) std::swap(b, c), std::swap(triangle.sources[1], triangle.sources[2]);
    bool is_culled = parts == 0 || area == 0;
    if (corners_of(pipeline.topology) == 3) {
        triangle.faces_back = clockwise != (pipeline.front == Winding::clockwise);
        is_culled |= pipeline.cull == (triangle.faces_back ? Cull::back : Cull::front);
    }
    const PixelSpan across =
        pixel_span(to_int(a.x), to_int(b.x), to_int(c.x), pipeline.samples, bounds.x, bounds.width);
    const PixelSpan down = pixel_span(to_int(a.y), to_int(b.y), to_int(c.y), pipeline.samples, bounds.y, bounds.height);
    const Mask is_empty = everywhere(is_culled) | (across.first > across.last) | (down.first > down.last);
    const auto unless_empty = [&](Int value, uint32_t otherwise) {
        return as_word(pick(is_empty, splat(otherwise), value));
    };
    triangle.box = {unless_empty(across.first, Box{}.left), unless_empty(down.first, Box{}.top),
                    unless_empty(across.last, Box{}.right), unless_empty(down.last, Box{}.bottom)};
    return triangle;
}

// Corners that a line or a point lacks repeat its last, for both of these.

VERSO_INLINE bool must_be_clipped(const ScreenCorners& screen) {
    return (screen[0][3] | screen[1][3] | screen[2][3]).raw < 0;
}

VERSO_INLINE bool is_beyond_one_side(const ScreenCorners& screen) {
    const int32_t shared_outcode = (screen[0][3] & screen[1][3] & screen[2][3]).raw;
    return shared_outcode < 0 && (shared_outcode & Outcode::sides) != 0;
}

/// As the last vertex shader left them.
VERSO_INLINE std::array<float, max_clip_distances> own_distances() {
    return std::bit_cast<std::array<float, max_clip_distances>>(
        BatchRegisters<offsetof(Batch, clip_distances), max_clip_distances>::get());
}

/// The distances are copied to the stack only by a pipeline that has any, and only if it must clip.
VERSO_INLINE bool clip(Clipped& clipped, const std::array<Float4, 3>& positions, const Draw& draw, uint32_t id,
                       const clipping::Distances& distances) {
    clipped.positions = positions;
    const uint32_t corners = corners_of(settings().topology);
    if (distances.count == 0) return clip_to_viewport(clipped, corners, part_of(id), draw.viewport);
    return clip_with_distances(clipped, corners, part_of(id), draw.viewport, clipping::Distances(distances));
}

/// False if it is past the end of its draw, or holds a strip's restart.
VERSO_INLINE bool shade_positions(const DrawJob& job, const Draw& draw, uint32_t number,
                                  std::array<Float4, 3>& positions, clipping::Distances& distances) {
    const Primitive primitive(draw, number);
    if (!primitive.exists) return false;
    const uint32_t corners = corners_of(settings().topology);
    std::array<uint32_t, 3> indices{};
    VERSO_UNROLL
    for (uint32_t corner = 0; corner < 3; ++corner) {
        if (corner >= corners) continue;
        indices[corner] = primitive.index_of(draw, corner);
        if (is_strip(settings().topology) && draw.index_bytes != 0 && indices[corner] == restart_index(draw))
            return false;
    }

    // With nothing between them, the three runs share their loads of uniforms.
    const Draw copy = draw;
    bind(copy.arguments, job.watch);
    VERSO_UNROLL
    for (uint32_t corner = 0; corner < 3; ++corner) {
        if (corner != 0 && corner >= corners) {
            positions[corner] = positions[corner - 1];
            distances.at_corners[corner] = distances.at_corners[corner - 1];
            continue;
        }
        begin_vertex(copy, indices[corner], primitive.instance);
        VERSO_PASTE(position_shader);
        positions[corner] = Position::get();
        distances.at_corners[corner] = own_distances();
    }
    return true;
}

/// For one thread by itself, which needs no varyings. `is_first` says that it is in the kernel that meets it first.
VERSO_INLINE Triangle place_triangle(const DrawJob& job, const Draw& draw, uint32_t id, bool is_first,
                                     bool is_wanted = true) {
    const uint32_t corners = corners_of(settings().topology);
    std::array<Float4, 3> positions;
    clipping::Distances distances{settings().clip_distances, {}};
    ScreenCorners screen{};
    uint32_t parts = 0;
    bool is_clipped = false;
    if (is_wanted && shade_positions(job, draw, primitive_of(id), positions, distances)) {
        const ViewportTransform viewport = draw.viewport;
        const auto project_corner = [&](uint32_t corner) {
            return project(positions[corner], viewport, distances, corner);
        };
        screen = {project_corner(0), project_corner(1), project_corner(2)};
        parts = 1;
        is_clipped = must_be_clipped(screen);
        if (is_clipped) [[unlikely]] {
            const bool may_be_left = corners > 1 && !is_beyond_one_side(screen);
            screen = {}, parts = 0;
            if (const ClippedPart* known = may_be_left && !is_first ? find_clipped(job.clipped, id) : nullptr) {
                screen = known->screen, parts = known->parts;
            } else if (Clipped clipped; may_be_left && clip(clipped, positions, draw, id, distances)) {
                screen = clipped.screen, parts = clipped.parts;
                if (is_first) leave_clipped(job.clipped, id, clipped);
            }
        }
    }
    Triangle triangle = triangle_from(screen, part_of(id), parts, draw.bounds);
    triangle.is_clipped = is_clipped;
    return triangle;
}

// These two are for a whole warp, whose quads each have a triangle that covers something.

VERSO_INLINE uint32_t own_corner() { return std::min(lane_in_quad(), corners_of(settings().topology) - 1); }

/// Each thread shades one corner, and is left holding its varyings.
VERSO_INLINE void shade_corners(const Draw& draw, uint32_t id) {
    const Primitive primitive(draw, primitive_of(id));
    begin_vertex(draw, primitive.index_of(draw, own_corner()), primitive.instance);
    VERSO_PASTE(vertex_shader);
    BatchRegisters<offsetof(Batch, outputs) + primitive_id_slot * sizeof(Lanes)>::set(
        {as_float(splat(primitive.local))});
}

/// Then this joins the corners. If it must clip them, it clips their varyings too.
VERSO_INLINE Triangle join_corners(const DrawJob& job, const Draw& draw, uint32_t id) {
    const uint32_t corners = corners_of(settings().topology);
    const Float4 position = Position::get();
    const auto of_corners = [](const auto& own) {
        return std::array{from_quad(0, own), from_quad(1, own), from_quad(2, own)};
    };
    clipping::Distances distances{settings().clip_distances, {own_distances()}};
    ScreenCorners screen = of_corners(project(position, draw.viewport, distances, 0));

    if (corners > 1 && ballot(must_be_clipped(screen)) != 0) [[unlikely]] {
        const std::array<Float4, 3> positions = of_corners(position);
        if (distances.count != 0) distances.at_corners = of_corners(distances.at_corners[0]);
        ClipContext origin{.vertex = own_corner()};
        if (must_be_clipped(screen)) {
            if (const ClippedPart* known = find_clipped(job.clipped, id))
                screen = known->screen, origin = known->origins[own_corner()];
            else if (Clipped clipped; clip(clipped, positions, draw, id, distances))
                screen = clipped.screen, origin = clipped.origins[own_corner()];
        }
        give<Bank::context>(origin);
        VERSO_PASTE(clip_varyings);
    }
    return triangle_from(screen, part_of(id), 1, draw.bounds);
}

VERSO_END_KERNELS
