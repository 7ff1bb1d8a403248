#include "compiler/wgsl/images.h"

#include "bundle/wgsl_interface.h"
#include "compiler/storage_formats.h"

#include <algorithm>

namespace verso::compiler::wgsl {
namespace {

using bundle::BindingKind;
using bundle::BindingUse;

/// The optional operands that follow an image instruction's mask.
struct Extras {
    Extras(const Instruction& instruction, size_t mask_at) {
        const auto& operands = instruction.operands;
        const uint32_t mask = mask_at < operands.size() ? operands[mask_at] : 0;
        size_t next = mask_at + 1;
        auto take = [&](uint32_t bit) { return mask & bit ? operands.at(next++) : 0; };
        bias = take(spv::ImageOperandsBiasMask);
        level = take(spv::ImageOperandsLodMask);
        gradient_x = take(spv::ImageOperandsGradMask);
        gradient_y = take(spv::ImageOperandsGradMask);
        offset = take(spv::ImageOperandsConstOffsetMask);
        sample = take(spv::ImageOperandsSampleMask);
    }

    Id bias, level, gradient_x, gradient_y, offset, sample;
};

uint32_t axes_of(const BindingUse& use) {
    return use.texture_type == TextureType::volume || has_faces(use.texture_type) ? 3 : 2;
}

bool is_array(const BindingUse& use) {
    return use.texture_type == TextureType::array || use.texture_type == TextureType::cube_array;
}

std::string texture_type(const BindingUse& use) {
    const char* shape = use.multisampled
                            ? "multisampled_2d"
                            : std::array{"2d", "2d_array", "3d", "cube", "cube_array"}.at(size_t(use.texture_type));
    if (use.kind == BindingKind::storage_image) {
        const char* access = std::array{"read", "write", "read_write"}.at(size_t(bundle::wgsl::access_of(use)));
        return fmt::format("texture_storage_{}<{}, {}>", shape, names_of(use.storage_format).wgsl, access);
    }
    if (use.shadow) return fmt::format("texture_depth_{}", shape);
    return fmt::format("texture_{}<{}>", shape, numeric_type(use.texel_type));
}

/// A depth texture yields one number where SPIR-V expects four.
std::string as_color(const BindingUse& use, const std::string& texel) {
    return use.shadow ? fmt::format("vec4f({}, 0, 0, 1)", texel) : texel;
}

/// The direction to a quarter of a texel past the nearest one's center, along its face's own `across` and `down`.
constexpr const char* aim_in_cube = R"(fn aim_in_cube(direction: vec3f, side: f32) -> vec3f {
 let reach = abs(direction);
 let axis = select(select(vec3f(1, 0, 0), vec3f(0, 1, 0), reach.y >= reach.x), vec3f(0, 0, 1), all(reach.zz >= reach.xy));
 let face = axis * sign(direction);
 let across = vec3f(face.z + axis.y, 0, -face.x);
 let down = vec3f(0, axis.y - 1, face.y);
 let at = vec2f(dot(direction, across), dot(direction, down)) / dot(reach, axis) * 0.5 + 0.5;
 let aim = (min(floor(at * side), vec2f(side - 1)) + 0.75) / side * 2 - 1;
 return face + across * aim.x + down * aim.y;
})";

bool is_one_of(spv::Op op, std::initializer_list<spv::Op> ops) { return std::ranges::count(ops, op) != 0; }

} // namespace

bool Images::translate(const Instruction& instruction) {
    const spv::Op op = instruction.op;
    const auto& operands = instruction.operands;
    const Id result = instruction.result;
    if (op == spv::OpLoad && memory_.variable_of(operands.at(0)).storage == spv::StorageClassUniformConstant) {
        const Id variable = memory_.variable_of(operands[0]).id;
        sources_[result] = {variable, variable};
    } else if (op == spv::OpSampledImage) {
        sources_[result] = {sources_.at(operands.at(0)).texture, sources_.at(operands.at(1)).sampler};
    } else if (op == spv::OpImage || (op == spv::OpCopyObject && sources_.contains(operands.at(0)))) {
        sources_[result] = sources_.at(operands.at(0));
    } else if (op == spv::OpImageFetch || op == spv::OpImageRead) {
        program_.define(result, fetch(instruction));
    } else if (op >= spv::OpImageSampleImplicitLod && op <= spv::OpImageDrefGather) {
        program_.define(result, sample(instruction));
    } else if (op == spv::OpImageWrite) {
        Texts arguments = texel_arguments(operands.at(0), operands.at(1), 0);
        const uint32_t components = program_.components_of(program_.module.type_id_of(operands.at(2)));
        Texts texel(5 - components, "0");
        texel[0] = program_.value(operands[2]);
        arguments.push_back(call("vec4", texel));
        program_.line(call("textureStore", arguments) + ";");
    } else if (op == spv::OpImageQuerySize || op == spv::OpImageQuerySizeLod) {
        program_.define(result, size(instruction));
    } else if (op == spv::OpImageQueryLevels) {
        program_.define(
            result, call(program_.type(instruction.type), {call("textureNumLevels", {texture_of(operands.at(0))})}));
    } else {
        return false;
    }
    return true;
}

std::string Images::texture_of(Id value) {
    const BindingUse& use = use_of(value);
    std::string name = fmt::format("texture{}_{}", use.set, use.slot);
    program_.declare(fmt::format("@group({}) @binding({}) var {}: {};", use.set, use.slot, name, texture_type(use)));
    return name;
}

std::string Images::sampler_of(Id value) {
    const BindingUse& use = program_.binding_of(sources_.at(value).sampler);
    const uint32_t binding = use.kind == BindingKind::sampler ? use.slot : bundle::wgsl::sampler_binding(use.slot);
    std::string name = fmt::format("sampler{}_{}", use.set, use.slot);
    program_.declare(fmt::format("{}{}: {};", bundle::wgsl::sampler_prefix(use.set, binding), name,
                                 use.shadow ? "sampler_comparison" : "sampler"));
    return name;
}

std::string Images::sample(const Instruction& instruction) {
    using namespace spv;
    const Op op = instruction.op;
    const auto& operands = instruction.operands;
    const bool gathers = op >= OpImageGather;
    const bool projects = op >= OpImageSampleProjImplicitLod && op <= OpImageSampleProjDrefExplicitLod;
    const bool compares = is_one_of(op, {OpImageSampleDrefImplicitLod, OpImageSampleDrefExplicitLod, OpImageDrefGather,
                                         OpImageSampleProjDrefImplicitLod, OpImageSampleProjDrefExplicitLod});
    const Extras extras(instruction, gathers || compares ? 3 : 2);
    const Id image = operands.at(0);
    const BindingUse& use = use_of(image);

    // The coordinate after those of the position is the layer, or the projection's divisor.
    const std::string coordinates = program_.value(operands.at(1));
    const std::string further = coordinates + swizzle(axes_of(use), 1), division = projects ? " / " + further : "";
    Texts arguments{texture_of(image), sampler_of(image), coordinates + swizzle(0, axes_of(use)) + division};
    if (is_array(use)) arguments.push_back(fmt::format("i32(round({}))", further));
    if (compares) arguments.push_back(program_.value(operands.at(2)) + division);
    const std::string offset =
        extras.offset ? call(numeric_type(ScalarType::signed_integer, axes_of(use)), {program_.literal(extras.offset)})
                      : "";
    auto finish = [&](const char* function) {
        if (!offset.empty()) arguments.push_back(offset);
        return call(function, arguments);
    };
    const bool adjusts_level =
        std::ranges::any_of(std::array{extras.bias, extras.level, extras.gradient_x, extras.gradient_y}, [&](Id id) {
            const auto* fixed = program_.fixed_value(id);
            return id && !(fixed && std::ranges::all_of(*fixed, std::logical_not()));
        });

    if (gathers) {
        if (!use.shadow) arguments.insert(arguments.begin(), program_.literal(operands.at(2)));
        return finish(compares ? "textureGatherCompare" : "textureGather");
    }
    if (compares) {
        if (adjusts_level) refuse("depth comparison with a bias, level or gradient other than zero");
        return finish(extras.level || extras.gradient_x ? "textureSampleCompareLevel" : "textureSampleCompare");
    }
    if (use.texel_type != ScalarType::floating) {
        if (adjusts_level || use.texture_type == TextureType::volume)
            refuse("sampling of integer volumes and mip levels (texelFetch works)");
        return sample_integers(image, arguments, offset);
    }
    if (use.shadow && (extras.gradient_x || extras.bias))
        refuse("a bias or gradient for a texture that the shader also compares with (bind it twice)");
    if (extras.gradient_x) {
        arguments.insert(arguments.end(), {program_.value(extras.gradient_x), program_.value(extras.gradient_y)});
        return finish("textureSampleGrad");
    }
    if (extras.level) {
        const std::string level = program_.value(extras.level);
        arguments.push_back(use.shadow ? fmt::format("i32(round({}))", level) : level);
        return as_color(use, finish("textureSampleLevel"));
    }
    if (extras.bias) arguments.push_back(program_.value(extras.bias));
    return as_color(use, finish(extras.bias ? "textureSampleBias" : "textureSample"));
}

/// WGSL only gathers from integer textures. Aimed toward the nearest texel's far corner, a gather has that texel last,
/// and wraps it as the sampler says.
std::string Images::sample_integers(Id image, Texts arguments, const std::string& offset) {
    const std::string size = program_.let(fmt::format("vec2f(textureDimensions({}))", texture_of(image)));
    const bool cube = has_faces(use_of(image).texture_type);
    if (cube) program_.declare(aim_in_cube);
    arguments[2] = program_.let(cube ? call("aim_in_cube", {arguments[2], size + ".x"})
                                     : fmt::format("(floor({1} * {0}) + 1) / {0}", size, arguments[2]));
    if (!offset.empty()) arguments.push_back(offset);
    Texts channels(4);
    for (size_t channel = 0; channel < 4; ++channel)
        channels[channel] = fmt::format("textureGather({}, {}).w", channel, joined(arguments));
    return call("vec4", channels);
}

Texts Images::texel_arguments(Id image, Id coordinates, Id offset) {
    const BindingUse& use = use_of(image);
    const std::string all = program_.value_as(coordinates, ScalarType::signed_integer);
    Texts arguments{texture_of(image), all + swizzle(0, axes_of(use))};
    if (offset) arguments[1] += " + " + program_.value_as(offset, ScalarType::signed_integer);
    if (use.texture_type == TextureType::array) arguments.push_back(all + ".z");
    return arguments;
}

std::string Images::fetch(const Instruction& instruction) {
    const Id image = instruction.operands.at(0);
    const Extras extras(instruction, 2);
    Texts arguments = texel_arguments(image, instruction.operands.at(1), extras.offset);
    const Id last = extras.sample ? extras.sample : extras.level;
    if (instruction.op == spv::OpImageFetch) arguments.push_back(last ? program_.value(last) : "0");
    const uint32_t components = program_.components_of(instruction.type);
    return as_color(use_of(image), call("textureLoad", arguments)) + (components < 4 ? swizzle(0, components) : "");
}

std::string Images::size(const Instruction& instruction) {
    const Id image = instruction.operands.at(0);
    Texts arguments{texture_of(image)};
    if (instruction.op == spv::OpImageQuerySizeLod) arguments.push_back(program_.value(instruction.operands.at(1)));
    std::string sides = call("textureDimensions", arguments);
    if (is_array(use_of(image))) sides = call("vec3u", {sides, call("textureNumLayers", {arguments[0]})});
    return call(program_.type(instruction.type), {sides});
}

} // namespace verso::compiler::wgsl
