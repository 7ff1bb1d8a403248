// Each image instruction. Those with integer coordinates need no sampler, and are all here.
#include "raster/sampling/lookup.h"

#include "raster/sampling/sampler.h"

namespace verso::raster {
namespace {

using jit::ImageOp;

struct Located {
    Value inside, index, width;
};

/// Lanes outside of the image get index 0.
Located locate(const jit::ImageInstruction& instruction, const LookupKind& kind, const Levels& levels) {
    const auto& [x, y, z] = instruction.coordinates;
    const Value real_level = instruction.level.is(0) ? true : below(instruction.level, levels.count());
    const Level level = levels.at(select(real_level, instruction.level, 0));
    const Value layer = kind.type == TextureType::flat ? 0 : z;
    const Value in_rows = real_level & below(y, level.height), in_layers = in_rows & below(layer, level.layers);
    const Value inside = in_layers & below(x, level.width);
    return {inside, select(inside, level.index_of(x, y, layer), 0), level.width};
}

/// Outside of the image, every channel is 0.
jit::Texel fetch(const Located& located, const LookupKind& kind, const Texels& texels) {
    ValueList words = texels.load(located.index, located.width);
    for (Value& word : words) word = select(located.inside, word, 0);
    jit::Texel texel = texels.complete(texels.decode(words));
    if (kind.channels < 4) texel[3] = select(located.inside, texel[3], 0.0f);
    return texel;
}

jit::Texel measure(Value level, const Levels& levels) {
    const Level size = levels.at(level.is(0) ? level : clamp(level, 0, levels.count() - 1));
    return {size.width, size.height, size.layers, levels.count()};
}

} // namespace

jit::Texel write_lookup(Builder& builder, const jit::ImageInstruction& instruction, const LookupKind& kind,
                        const jit::ImageUse& twin) {
    Levels levels(builder, kind, twin);
    if (!instruction.cube.is(0.0f)) levels.choose_cube(instruction.cube);
    if (instruction.op == ImageOp::size) return measure(instruction.level, levels);
    const Texels texels(builder, instruction, kind);
    if (instruction.op == ImageOp::fetch) return fetch(locate(instruction, kind, levels), kind, texels);
    if (instruction.op == ImageOp::store) {
        const Located located = locate(instruction, kind, levels);
        texels.store(instruction.enabled & located.inside, located.index, instruction.texel);
        return {};
    }
    const LookupSampler sampler(builder, instruction, kind, levels, texels);
    return instruction.op == ImageOp::gather ? sampler.gather() : sampler.sample();
}

} // namespace verso::raster
