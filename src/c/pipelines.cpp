// Shader bundles, and the pipelines that are made from them.
#include "base/input_file.h"
#include "c/objects.h"
#include "c/reflection.h"

#include <verso/image/file.h>

#include <algorithm>

using namespace verso;
using namespace verso::c;

namespace {

struct Bundle {
    ShaderBundle shaders;
    std::vector<std::string> names; ///< C++ promises no 0 after a name, so these are copies.
    std::vector<HeldReflection> reflections;
};

constexpr ObjectTable<Bundle> bundles{"shader bundle"};

Result<Bundle> load_bundle(Bytes bytes) {
    VERSO_TRY_ASSIGN(ShaderBundle shaders, ShaderBundle::load(bytes));
    Bundle bundle{std::move(shaders)};
    for (const Shader& shader : bundle.shaders.shaders()) {
        bundle.names.emplace_back(shader.name());
        bundle.reflections.emplace_back(shader);
    }
    return bundle;
}

const Shader& find_shader(const verso_shader& shader) {
    return element(bundles[shader.bundle.id].shaders.shaders(), shader.index, "shaders in the bundle");
}

/// Core says whether the stage may be left out.
Shader translate(const verso_shader& given) { return given.bundle.id != 0 ? find_shader(given) : Shader(); }

VertexAttribute translate(const verso_vertex_attribute& given) {
    check_reserved(given, "verso_vertex_attribute");
    VertexAttribute attribute{.location = given.location, .offset = given.offset};
    take(attribute.format, given.format, "format");
    return attribute;
}

VertexBufferLayout translate(const verso_vertex_buffer_layout& given) {
    check_reserved(given, "verso_vertex_buffer_layout");
    VertexBufferLayout layout{.stride = given.stride, .per_instance = given.per_instance != 0};
    for (const verso_vertex_attribute& attribute : list(given.attributes, given.attribute_count, "attributes"))
        layout.attributes.push_back(translate(attribute));
    return layout;
}

BlendEquation translate(const verso_blend_equation& given) {
    BlendEquation equation;
    take(equation.source, given.source, "source");
    take(equation.target, given.target, "target");
    take(equation.op, given.op, "op");
    return equation;
}

ColorTarget translate(const verso_color_target& given) {
    check_reserved(given, "verso_color_target");
    ColorTarget target;
    take(target.format, given.format, "format");
    if (given.blend)
        target.blend = Blend{.color = translate(given.blend->color), .alpha = translate(given.blend->alpha)};
    take(target.write_mask, given.write_mask, given.has_write_mask);
    return target;
}

DepthState translate(const verso_depth_state& given) {
    check_reserved(given, "verso_depth_state");
    DepthState depth{
        .write = !given.no_write, .bias = given.bias, .slope_bias = given.slope_bias, .clamp = given.clamp != 0};
    take(depth.format, given.format, "format");
    take(depth.compare, given.compare, "compare");
    return depth;
}

StencilFace translate(const verso_stencil_face& given) {
    StencilFace face;
    take(face.compare, given.compare, "compare");
    take(face.fail, given.fail, "fail");
    take(face.depth_fail, given.depth_fail, "depth_fail");
    take(face.pass, given.pass, "pass");
    return face;
}

StencilState translate(const verso_stencil_state& given) {
    check_reserved(given, "verso_stencil_state");
    StencilState stencil{.front = translate(given.front), .back = translate(given.back)};
    take(stencil.read_mask, given.read_mask, given.has_read_mask);
    take(stencil.write_mask, given.write_mask, given.has_write_mask);
    return stencil;
}

std::vector<Specialization> translate(const verso_specialization* given, uint32_t count) {
    std::vector<Specialization> values;
    for (const verso_specialization& value : list(given, count, "specialization"))
        values.emplace_back(value.id, value.bits);
    return values;
}

PipelineDesc translate(const verso_pipeline_desc& given) {
    check_reserved(given, "verso_pipeline_desc");
    PipelineDesc desc{.vertex = translate(given.vertex),
                      .fragment = translate(given.fragment),
                      .depth = translate(given.depth),
                      .stencil = translate(given.stencil),
                      .alpha_to_coverage = given.alpha_to_coverage != 0,
                      .specialization = translate(given.specialization, given.specialization_count),
                      .label = from_c(given.label)};
    for (const auto& layout : list(given.vertex_buffers, given.vertex_buffer_count, "vertex_buffers"))
        desc.vertex_buffers.push_back(translate(layout));
    take(desc.topology, given.topology, "topology");
    take(desc.cull, given.cull, "cull");
    take(desc.front, given.front, "front");
    if (given.color_count != 0 || given.has_color_count)
        desc.color = {};
    else if (given.color) // The default would be taken in its place, with no word.
        refuse(ErrorCode::invalid_argument, "`color` is set, but `color_count` is 0; count the targets");
    for (const verso_color_target& target : list(given.color, given.color_count, "color"))
        desc.color.push_back(translate(target));
    take(desc.samples, given.samples);
    return desc;
}

ComputePipelineDesc translate(const verso_compute_pipeline_desc& given) {
    check_reserved(given, "verso_compute_pipeline_desc");
    return {.shader = translate(given.shader),
            .specialization = translate(given.specialization, given.specialization_count),
            .label = from_c(given.label)};
}

constexpr verso_blend describe(const Blend& blend) {
    const auto equation = [](const BlendEquation& given) -> verso_blend_equation {
        return {to_c(given.source), to_c(given.target), to_c(given.op)};
    };
    return {equation(blend.color), equation(blend.alpha)};
}

constexpr verso_blend over = describe(blend_over), add = describe(blend_add);

} // namespace

// Shaders.

verso_status verso_shader_bundle_load(verso_bytes bytes, verso_shader_bundle* bundle) {
    return give_new(__func__, bundle, bundles, [&] { return load_bundle(from_c(bytes, "bytes")); });
}

verso_status verso_shader_bundle_load_file(const char* path, verso_shader_bundle* bundle) {
    return give_new(__func__, bundle, bundles, [&]() -> Result<Bundle> {
        VERSO_TRY_ASSIGN(const std::vector<std::byte> bytes, read_whole_file(&required(path, "path"), max_file_bytes));
        Result<Bundle> loaded = load_bundle(bytes);
        if (!loaded) return fail(loaded.error().code, "{}: {}", path, loaded.error().message);
        return loaded;
    });
}

verso_status verso_shader_bundle_drop(verso_shader_bundle bundle) { return drop(__func__, bundles, bundle.id); }

verso_status verso_shader_bundle_shader(verso_shader_bundle bundle, const char* name, verso_shader* shader) {
    return give(__func__, shader, [&]() -> Result<verso_shader> {
        const Bundle& held = bundles[bundle.id];
        VERSO_TRY_ASSIGN(const Shader found, held.shaders.shader(&required(name, "name")));
        return verso_shader{bundle, uint32_t(std::ranges::find(held.names, found.name()) - held.names.begin())};
    });
}

verso_status verso_shader_bundle_count(verso_shader_bundle bundle, uint32_t* count) {
    return give(__func__, count, [&] { return uint32_t(bundles[bundle.id].names.size()); });
}

verso_status verso_shader_name(verso_shader shader, const char** name) {
    return give(__func__, name, [&] {
        return element(bundles[shader.bundle.id].names, shader.index, "shaders in the bundle").c_str();
    });
}

verso_status verso_shader_stage(verso_shader shader, verso_stage* stage) {
    return give(__func__, stage, [&] { return find_shader(shader).stage(); });
}

verso_status verso_shader_reflect(verso_shader shader, verso_shader_reflection* reflection) {
    return give(__func__, reflection, [&] {
        return element(bundles[shader.bundle.id].reflections, shader.index, "shaders in the bundle").get();
    });
}

// Pipelines.

const verso_blend* verso_blend_over() { return &over; }
const verso_blend* verso_blend_add() { return &add; }

verso_status verso_device_create_pipeline(verso_device device, const verso_pipeline_desc* desc,
                                          verso_pipeline* pipeline) {
    return give(__func__, pipeline,
                [&] { return devices[device.id].create_pipeline(translate(required(desc, "desc"))); });
}

verso_status verso_pipeline_drop(verso_pipeline pipeline) { return drop(__func__, pipeline.id, "pipeline"); }

verso_status verso_device_create_compute_pipeline(verso_device device, const verso_compute_pipeline_desc* desc,
                                                  verso_compute_pipeline* pipeline) {
    return give(__func__, pipeline,
                [&] { return devices[device.id].create_compute_pipeline(translate(required(desc, "desc"))); });
}

verso_status verso_compute_pipeline_drop(verso_compute_pipeline pipeline) {
    return drop(__func__, pipeline.id, "compute pipeline");
}
