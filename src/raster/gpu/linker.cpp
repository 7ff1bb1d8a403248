#include "raster/gpu/linker.h"

#include "raster/gpu/binding.h"
#include "raster/gpu/settings.h"
#include "raster/gpu/tables.h"
#include "raster/sampling/bound_kinds.h"

#include <fmt/format.h>

#include <algorithm>

namespace verso::raster::gpu {
namespace {

constexpr jit::ComponentMask all_outputs = ~jit::ComponentMask(0);

/// On each multiprocessor, which leaves each 80 registers.
constexpr uint32_t shading_threads = 768;
/// A longer one overflows the card's cache of instructions, unless all of a multiprocessor's warps run it in step.
constexpr ptrdiff_t least_lines_of_a_long_shader = 4500;

std::string in_bank(Bank bank, size_t word) { return fmt::format("%bank{}_{}", int(bank), word); }
std::string in_batch(size_t offset, size_t index = 0) {
    return fmt::format("%batch{}", jit::ptx::batch_register_at(offset) + index);
}
std::string input(size_t slot) { return in_batch(offsetof(Batch, inputs), slot); }
std::string output(size_t slot) { return in_batch(offsetof(Batch, outputs), slot); }
std::string value(size_t word) { return in_bank(Bank::value, word); }
std::string result(size_t word) { return in_bank(Bank::result, word); }
std::string assign(std::string_view to, std::string_view from) { return fmt::format("mov.b32 {}, {};\n", to, from); }

template <class T>
std::string assign_constants(Bank bank, const T& constants) {
    std::string text;
    const auto words = std::bit_cast<std::array<uint32_t, sizeof(T) / 4>>(constants);
    for (size_t word = 0; word < words.size(); ++word) text += assign(in_bank(bank, word), std::to_string(words[word]));
    return text;
}

template <class Detail>
std::string routine_with(std::string_view name, const Detail& detail) {
    return assign_constants(Bank::detail, detail) + routine(name);
}

std::string declare_registers() {
    std::string text = fmt::format(".reg .b32 %batch<{}>, %live, %quad, %timer<3>;\n"
                                   ".reg .b64 %constants, %set<{}>, %watch;\n",
                                   jit::ptx::batch_registers, max_sets);
    for (int bank = 0; bank <= int(Bank::result); ++bank)
        text += fmt::format(".reg .b32 %bank{}_<{}>;\n", bank, bank_words);
    return text;
}

std::string check_clock() {
    return assign(value(0), "%timer0") + assign(value(1), "%timer1") + routine("check_clock") +
           assign("%timer0", result(0)) + assign("%timer1", result(1)) + assign("%timer2", result(2));
}

/// `role` keeps its names apart from those of the module's other shaders.
jit::ptx::Block compile(const BoundShader& shader, jit::ComponentMask wanted_outputs, std::string_view role) {
    jit::Source source = shader.source;
    source.wanted_outputs &= wanted_outputs;
    const BoundKinds kinds(shader.inspection.interface.images, shader.sets);
    jit::ptx::Block block = jit::ptx::compile(
        source, kinds.writer(), {sizeof(Binding), offsetof(Binding, level_starts), offsetof(Binding, sampler), role});
    block.statements = with_pastes(block.statements, {{"check_clock", check_clock()}});
    return block;
}

// Around the shaders of a pipeline.

template <class Visit>
std::string for_each_varying(const PipelineState& pipeline, const Visit& visit) {
    std::string text;
    for (const VaryingRow& row : pipeline.varyings) {
        const VaryingDetail detail{row.interpolation == Interpolation::flat,
                                   row.interpolation == Interpolation::centroid};
        for (const uint8_t slot : std::span(row.slots).first(row.count)) text += visit(slot, detail);
    }
    return text;
}

/// The driver drops the attributes that a shader does not use.
std::string fetch_attributes(const PipelineState& pipeline) {
    std::string text;
    for (size_t k = 0; k < 4; ++k) text += assign(in_batch(offsetof(Batch, position), k), "0");
    for (const AttributeFetch& attribute : pipeline.attributes) {
        text += assign(value(0), in_batch(attribute.per_instance ? offsetof(Batch, instance_index)
                                                                 : offsetof(Batch, vertex_index)));
        text += routine_with("fetch_attribute",
                             AttributeDetail{uint32_t(&attribute - pipeline.attributes.data()), attribute.stride,
                                             attribute.format, attribute.integer_input});
        for (size_t k = 0; k < attribute.components; ++k) text += assign(input(attribute.first_input + k), result(k));
    }
    return text;
}

/// A shader leaves alone the outputs that it does not declare.
std::string zero_outputs(const PipelineState& pipeline) {
    std::string text = assign(output(3), "0");
    for (const TargetState& target : pipeline.targets)
        for (size_t k = 0; k < 4; ++k) text += assign(output(4 * size_t(target.index) + k), "0");
    return text;
}

std::string write_targets(const PipelineState& pipeline) {
    std::string text;
    for (const TargetState& target : pipeline.targets) {
        for (size_t k = 0; k < 4; ++k) text += assign(value(k), output(4 * size_t(target.index) + k));
        const bool blends = target.blend && !target.layout.is_integer();
        const char* name = !blends ? "overwrite_target" : target.composites ? "composite_target" : "blend_target";
        text += routine_with(name, TargetDetail{target.index, target.layout, target.written_bits,
                                                target.blend.value_or(Blend{}), target.writes_all});
    }
    return text;
}

PipelineSettings settings_of(const PipelineState& pipeline) {
    const FixedState& fixed = pipeline.fixed;
    const auto plan_for = [&](bool has_query) {
        const TestTime time = pipeline.test_time(has_query);
        return TestPlan{.early = time != TestTime::late, .late = time != TestTime::early};
    };
    return {.topology = fixed.topology,
            .cull = fixed.cull,
            .front = fixed.front,
            .samples = uint8_t(fixed.samples),
            .depth_format = fixed.depth.format,
            .depth_compare = fixed.depth.compare,
            .tests_depth = pipeline.tests_depth,
            .writes_depth = pipeline.writes_depth,
            .depth_bias = fixed.depth.bias,
            .slope_bias = fixed.depth.slope_bias,
            .stencil = fixed.stencil,
            .tests_stencil = pipeline.tests_stencil,
            .alpha_to_coverage = fixed.alpha_to_coverage,
            .tests = plan_for(false),
            .tests_with_query = plan_for(true),
            .shades_fragments = pipeline.shades_fragments,
            .shader_writes_depth = pipeline.shader_writes_depth,
            .has_centroid = pipeline.has_centroid,
            .has_varyings = !pipeline.varyings.empty(),
            .clip_distances = uint16_t(pipeline.clip_distances),
            .clamps_depth = fixed.depth.clamp};
}

} // namespace

std::string link(std::span<const char* const> kernels, const PipelineState& pipeline, const BoundShader& vertex_shader,
                 const BoundShader* fragment_shader) {
    const jit::ptx::Block position = compile(vertex_shader, 0, "position"),
                          vertex = compile(vertex_shader, all_outputs, "vertex");
    const jit::ptx::Block fragment =
        fragment_shader ? compile(*fragment_shader, all_outputs, "fragment") : jit::ptx::Block();
    const std::string attributes = fetch_attributes(pipeline);
    const auto zero = [](uint32_t slot, VaryingDetail) { return assign(output(slot), "0"); };
    const auto clip = [](uint32_t slot, VaryingDetail detail) {
        return assign(value(0), output(slot)) + routine_with("clip_varying", detail) + assign(output(slot), result(0));
    };
    const auto interpolate = [](uint32_t slot, VaryingDetail detail) {
        return assign(value(0), output(slot)) + routine_with("interpolate_varying", detail) +
               assign(input(slot), result(0));
    };
    const bool is_long = std::ranges::count(fragment.statements, '\n') > least_lines_of_a_long_shader;
    const uint32_t threads = is_long ? shading_threads : block_threads;
    return module_of(
        {.kernels = kernels,
         .globals = position.globals + vertex.globals + fragment.globals,
         .bounds = fmt::format(".maxntid {}, 1, 1\n.minnctapersm {}\n", threads, shading_threads / threads),
         .prologue = declare_registers() + assign_constants(Bank::setting, settings_of(pipeline)),
         .pastes = {{"position_shader", attributes + position.statements},
                    {"vertex_shader", for_each_varying(pipeline, zero) + attributes + vertex.statements},
                    {"clip_varyings", for_each_varying(pipeline, clip)},
                    {"interpolate_varyings", for_each_varying(pipeline, interpolate)},
                    {"fragment_shader", zero_outputs(pipeline) + fragment.statements},
                    {"write_targets", write_targets(pipeline)}},
         .unreached = pipeline.clip_distances == 0 ? "clip_with_distances" : "clip_to_viewport"});
}

std::string link(const char* kernel, const BoundShader& shader) {
    const jit::ptx::Block compute = compile(shader, 0, "compute");
    return module_of({.kernels = {&kernel, 1},
                      .globals = compute.globals,
                      .bounds = fmt::format(".reqntid {}, 1, 1\n", shader.inspection.invocations),
                      .prologue = declare_registers(),
                      .pastes = {{"compute_shader", compute.statements}}});
}

} // namespace verso::raster::gpu
