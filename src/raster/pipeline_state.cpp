#include "raster/pipeline_state.h"

#include "jit/jit.h"

#include <algorithm>

namespace verso::raster {
namespace {

using jit::ComponentMask;

constexpr ComponentMask alpha = 0b1000;
constexpr size_t short_shader_words = 256;

std::vector<AttributeFetch> plan_attributes(const PipelineSource& source, ComponentMask used) {
    const std::vector<bundle::Variable>& inputs = source.vertex.code().reflection.inputs;
    std::vector<AttributeFetch> fetches;
    for (uint32_t buffer = 0; buffer < source.vertex_buffers.size(); ++buffer) {
        const VertexBufferLayout& layout = source.vertex_buffers[buffer];
        for (const VertexAttribute& attribute : layout.attributes) {
            const auto input = std::ranges::find(inputs, attribute.location, &bundle::Variable::location);
            const auto components = uint32_t(std::bit_width(used >> 4 * attribute.location & 0b1111));
            if (components == 0) continue;
            fetches.push_back({buffer, attribute.offset, layout.stride, 4 * attribute.location, components,
                               info_of(attribute.format), layout.per_instance,
                               input->type != bundle::ScalarType::floating});
        }
    }
    return fetches;
}

std::vector<VaryingRow> plan_varyings(const bundle::Reflection& fragment, ComponentMask used) {
    std::vector<VaryingRow> rows;
    std::vector<bundle::Variable> inputs = fragment.inputs;
    inputs.push_back({{.location = primitive_id_slot / 4}, Interpolation::flat});
    for (const Interpolation interpolation : {Interpolation::smooth, Interpolation::centroid, Interpolation::flat})
        for (const bundle::Variable& input : inputs) {
            if (input.interpolation != interpolation) continue;
            for (uint32_t slot = 4 * input.location; slot < 4 * input.location + 4; ++slot) {
                if ((used >> slot & 1) == 0) continue;
                if (rows.empty() || rows.back().count == 4 || rows.back().interpolation != interpolation)
                    rows.push_back({interpolation});
                rows.back().slots[rows.back().count++] = uint8_t(slot);
            }
        }
    return rows;
}

bool is_compositing(const BlendEquation& equation) {
    return equation.op == BlendOp::add &&
           (equation.source == BlendFactor::one || equation.source == BlendFactor::source_alpha) &&
           (equation.target == BlendFactor::one || equation.target == BlendFactor::one_minus_source_alpha);
}

TargetState plan_target(uint32_t index, const ColorTarget& target) {
    TargetState state{index, layout_of(target.format), target.blend, {}, true};
    if (state.blend == Blend{}) state.blend.reset();
    state.is_over = state.blend == blend_over;
    state.composites = state.blend && is_compositing(state.blend->color) && is_compositing(state.blend->alpha);
    for (uint32_t word = 0; word < state.layout.words(); ++word) {
        state.written_bits[word] = channel_bits(state.layout, word, target.write_mask);
        state.writes_all &= state.written_bits[word] == channel_bits(state.layout, word, 0b1111);
    }
    return state;
}

} // namespace

void PipelineState::plan(const PipelineSource& source, const Compile& compile) {
    fixed = source.fixed;
    const bool has_depth = fixed.depth.format != Format::none;
    writes_depth = has_depth && fixed.depth.write;
    tests_depth = writes_depth || (has_depth && fixed.depth.compare != Compare::always);
    tests_stencil = has_depth && fixed.stencil.enabled();

    for (uint32_t index = 0; index < source.color.size(); ++index)
        if (source.color[index].write_mask != 0) targets.push_back(plan_target(index, source.color[index]));

    const ComponentMask passed_on = source.fragment ? plan_fragment_stage(source, compile) : 0;
    attributes = plan_attributes(source, compile(source.vertex, passed_on).inputs);
    clip_distances = source.vertex.code().reflection.clip_distances;
    reads_primitive_id = (passed_on >> primitive_id_slot & 1) != 0;
    shares_vertices = !reads_primitive_id;
    const bool blends =
        std::ranges::any_of(targets, [](const TargetState& target) { return target.blend.has_value(); });
    hides = !blends && !drops_samples && targets.size() == source.color.size() &&
            std::ranges::all_of(targets, &TargetState::writes_all);
}

/// Returns the varyings that the stage reads.
ComponentMask PipelineState::plan_fragment_stage(const PipelineSource& source, const Compile& compile) {
    ComponentMask wanted = fixed.alpha_to_coverage ? alpha : 0;
    for (const TargetState& target : targets)
        wanted |= (((1u << target.layout.channels) - 1) | (target.blend ? alpha : 0)) << 4 * target.index;
    const jit::Interface shader = compile(source.fragment, wanted);

    const bundle::Reflection& reflection = source.fragment.code().reflection;
    early_fragment_tests = reflection.early_fragment_tests;
    shader_writes_depth = shader.writes_depth && tests_depth && !early_fragment_tests;
    shader_writes_storage = reflection.writes_storage;
    drops_samples = shader.discards || fixed.alpha_to_coverage;
    if (targets.empty() && !shader_writes_depth && !shader_writes_storage && !drops_samples) return 0;

    varyings = plan_varyings(reflection, shader.inputs);
    is_ordered = shader.uses_atomic_results;
    frag_coord = shader.frag_coord;
    reads_front_facing = shader.reads_front_facing;
    has_centroid =
        fixed.samples > 1 && std::ranges::count(varyings, Interpolation::centroid, &VaryingRow::interpolation) > 0;
    if (source.fragment.code().spirv.size() < short_shader_words) least_quads_for_a_strip = 3;
    shades_fragments = true;
    return shader.inputs;
}

TestTime PipelineState::test_time(bool has_query) const {
    if (early_fragment_tests || !(tests_depth || tests_stencil || has_query)) return TestTime::early;
    if (shader_writes_depth || shader_writes_storage) return TestTime::late;
    if (!drops_samples || !(writes_depth || tests_stencil || has_query)) return TestTime::early;
    if (has_centroid) return TestTime::late; // Dropping samples early would move it, by what happens to be shaded yet.
    // A sample that fails now would fail later too, since writes move depth only one way.
    const bool failures_last = !tests_stencil && fixed.depth.compare != Compare::not_equal;
    return failures_last ? TestTime::both : TestTime::late;
}

} // namespace verso::raster
