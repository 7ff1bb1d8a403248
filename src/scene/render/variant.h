// One pair of shaders draws everything. A draw's traits become specialization constants, so it pays only for what it
// uses; each distinct set costs a compile, so traits that would change nothing are left out.
#pragma once

#include <verso/scene/renderer.h>

#include "scene/map_slots.h"

#include <map>

namespace verso::scene {

/// The value is the shaders' `constant_id`. Those below `map_slot_count` say that the slot of that number is sampled.
enum class Trait : uint8_t {
    normals = 14,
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
    smooth_mask, ///< The mask is tested at four points of a pixel.
    writes_normals,
    scatters, ///< Glass that bends or blurs what it shows.
    repeated, ///< A line or point in a supersampled picture, where it is drawn four times.
    doubled,  ///< A line there.
    morphed,
    skinned,
    squares, ///< Points of more than a pixel, each drawn as two triangles.
    writes_albedo,
    shadows,
    adjusts_environment, ///< Turns or dims it.
    iridescent,
    anisotropic,
    disperses = 43,
    numbered, ///< Each corner is a vertex of its own, with its shape's id.
};

class Traits {
public:
    bool has(Trait trait) const { return (bits_ >> unsigned(trait) & 1) != 0; }
    void set(Trait trait, bool present = true) {
        bits_ = (bits_ & ~(uint64_t(1) << unsigned(trait))) | uint64_t(present) << unsigned(trait);
    }

    bool has(Map map) const { return size_t(map) < core_map_count ? has(Trait(map)) : slot_of(map) != 0; }
    /// Of a layer map, or 0 if it is not sampled.
    uint32_t slot_of(Map map) const { return layer_slots_ >> shift_of(map) & 15; }
    void add(Map map, uint8_t slot) {
        set(Trait(slot));
        if (size_t(map) >= core_map_count) layer_slots_ |= uint64_t(slot) << shift_of(map);
    }

    auto operator<=>(const Traits&) const = default;

private:
    static size_t shift_of(Map map) { return 4 * (size_t(map) - core_map_count); }

    uint64_t bits_ = 0, layer_slots_ = 0;
};

/// Whether it takes the larger of the two shaders that shade.
bool is_extended(Traits traits);

/// The material without the maps of layers that it lacks, or that have no slot.
Material without_idle_maps(Material material);
/// The mapping that all of a material's maps have, if they have just one.
std::optional<UvMapping> shared_mapping(const Material& material);

/// Those that hold whatever the alpha, the pose and the view.
Traits traits_of(const Material& material, const Vertices& vertices, Shape shape);
/// What is left of them for a draw that only needs to know where the surface is, and perhaps its base color.
Traits coverage_traits(Traits traits, bool with_color = false);

/// The vertex buffers of a draw, in order.
enum class Stream : uint8_t { positions, normals, tangents, uv0, uv1, colors };
constexpr size_t stream_count = size_t(Stream::colors) + 1;

constexpr Format light_format = Format::rgba16f;
constexpr Format depth_format = Format::depth32f;
/// What one pass of labels writes to each of its targets. Color stands for nothing.
using Labels = std::array<Output, Limits().color_targets>; // As many as every adapter takes.
/// Floats travel as their bits, since integer targets need no feature and are never blended.
Format target_format_of(Output label);
constexpr Format mark_format = Format::r8;
constexpr Format floor_format = Format::r16f;

/// What a draw is for. layers.h explains layers.
enum class Role : uint8_t {
    // These shade.
    solid,
    solid_past_glass, ///< Unless it is in front of the glass whose depth is bound.
    sole_layer,       ///< Over the solids, where no other such fragment can be.
    layer,            ///< At the depth that the pass's attachment holds.
    behind_layer,     ///< Over the solids, where farther than the layer that is bound.
    up_to_layer,      ///< The fragments that `behind_layer` leaves.
    // These find the nearest depth.
    solid_depth,
    solid_depth_past_glass,
    nearest_layer,
    caster,            ///< From both sides, where alpha is a half or more.
    first_layer,       ///< Before the solids.
    first_inner_layer, ///< Likewise, and behind the glass whose depth is bound.
    next_layer,        ///< Likewise, and behind the layer that is bound.

    mark, ///< Leaves a 1 wherever there is a fragment of a layer.
    labels,
};

/// Which of a part's fragments a draw takes, by their alpha. None takes those with alpha 0.
enum class Share : uint8_t { any_alpha, whole, partial, half_or_more };

struct Variant {
    Role role = Role::solid;
    Share share = Share::any_alpha;
    Traits traits;
    Shape shape = Shape::triangles;
    Cull cull = Cull::back;
    bool mirrored = false;
    bool writes_depth = false;
    bool tallies = false; ///< See tallies.h.
    uint8_t samples = 1;
    Labels labels{};
    auto operator<=>(const Variant&) const = default;
};

bool shades(Role role);
/// Whether it draws the fragments that hide what is behind them, and not those of layers.
bool takes_solids(Role role);
/// Whether it compares its fragments with a depth texture.
bool is_limited(Role role);

/// For a fragment shader that covers its target.
struct ScreenVariant {
    std::string_view shader;
    Format format = light_format;
    std::optional<int32_t> mode{}; ///< Its first specialization constant, if it has one.
    bool writes_depth = false;
    /// Above 0, it is blended into a pass of light that has so many, wherever no solid is.
    uint8_t background_samples = 0;
    auto operator<=>(const ScreenVariant&) const = default;
};

/// Makes each pipeline when it is first asked for.
class Pipelines {
public:
    explicit Pipelines(Device& device) : device_(device) {}

    Result<PipelineHandle> mesh(const Variant& variant);
    Result<PipelineHandle> screen(const ScreenVariant& variant);

private:
    Device& device_;
    std::map<Variant, Pipeline> meshes_;
    std::map<ScreenVariant, Pipeline> screens_;
};

} // namespace verso::scene
