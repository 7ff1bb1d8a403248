// One pair of shaders draws everything. A draw's traits become specialization constants, so it pays only for what it
// uses; each distinct set costs a compile, so traits that would change nothing are left out.
#pragma once

#include <verso/core/device.h>
#include <verso/scene/model.h>

#include <map>

namespace verso::scene {

/// The value is the shaders' `constant_id`. Those below `map_count` say that the Map of that number is sampled.
enum class Trait : uint8_t {
    normals = map_count,
    tangents,
    colors,
    uvs,
    separate_uvs,     ///< The maps differ in their coordinates or transforms.
    packed_occlusion, ///< Occlusion is the red channel of the metallic-roughness sample.
    unlit,
    masked,
    blended,
    clearcoat,
    sheen,
    transmission,
    lights,
    /// The mask is tested at four points of a pixel. One draw takes whole pixels, and a `blended` one the fringe.
    /// Alpha to coverage would need only one, but leaves the wrong alpha in the picture.
    smooth_mask,
    writes_normals,
};

class Traits {
public:
    template <class Bit>
    bool has(Bit bit) const {
        return (bits_ >> unsigned(bit) & 1) != 0;
    }
    template <class Bit>
    void set(Bit bit, bool present = true) {
        bits_ |= uint32_t(present) << unsigned(bit);
    }
    auto operator<=>(const Traits&) const = default;

private:
    uint32_t bits_ = 0;
};

/// The material without the maps of layers that it lacks.
Material without_idle_maps(Material material);
/// The mapping that all of a material's maps have, if they have just one.
std::optional<UvMapping> shared_mapping(const Material& material);

Traits traits_of(const Material& material, const Vertices& vertices, Shape shape, bool lights);
/// What is left of them when only depth, ids and perhaps normals are drawn.
Traits label_traits(Traits traits, Shape shape, bool normals);

/// The vertex buffers of a draw, in order.
enum class Stream : uint8_t { positions, normals, tangents, uv0, uv1, colors };
constexpr size_t stream_count = size_t(Stream::colors) + 1;

constexpr Format light_format = Format::rgba16f;
constexpr Format depth_format = Format::depth32f;
/// Of depth, ids and normals.
constexpr std::array<Format, 3> label_formats{Format::r32ui, Format::r32ui, Format::rgba32ui};

struct Variant {
    Traits traits;
    Shape shape = Shape::triangles;
    Cull cull = Cull::back;
    bool mirrored = false;
    uint8_t label_targets = 0; ///< How many of `label_formats` it writes. 0 draws light.
    auto operator<=>(const Variant&) const = default;
};

class Pipelines {
public:
    Pipelines(Device& device, uint32_t samples) : device_(device), samples_(samples) {}

    Result<PipelineHandle> mesh(const Variant& variant);
    /// For a fragment shader that covers its target. `mode` is its first specialization constant, if it has one.
    Result<PipelineHandle> screen(std::string_view shader, Format format, std::optional<int32_t> mode = {});

private:
    Device& device_;
    uint32_t samples_;
    std::map<Variant, Pipeline> meshes_;
    std::map<std::tuple<std::string_view, Format, std::optional<int32_t>>, Pipeline> screens_;
};

} // namespace verso::scene
