#include "raster/sampling/levels.h"

#include "raster/sampling/image.h"

namespace verso::raster {

using jit::Memory;
using jit::Op;
using jit::Type;

static_assert(offsetof(BoundImage, shape) == 0 && offsetof(ImageShape, level_starts) == 0);
static_assert(max_levels == jit::table_entries && max_image_side <= INT16_MAX);

Levels::Levels(Builder& builder, const LookupKind& kind, const jit::ImageUse& use)
    : builder_(builder),
      kind_(kind),
      use_(use),
      shape_(builder.memory({.kind = Memory::Kind::image, .binding = use.image})) {}

Value Levels::size_field(size_t offset) const {
    return builder_.add({Op::fixed_load, Type::integer, shape_, uint32_t(offsetof(ImageShape, size) + offset)});
}

Value Levels::sampler_field(size_t offset) const {
    const jit::MemoryId sampler = builder_.memory({.kind = Memory::Kind::sampler, .binding = use_.sampler.value()});
    return builder_.add({Op::fixed_load, Type::floating, sampler, uint32_t(offset)});
}

void Levels::choose_cube(Value coordinate) {
    const Value last = round_even(to_float(first().layers) * (1.0f / 6)) - 1.0f;
    first_face_ = to_integer(round_even(clamp(coordinate, 0.0f, last))) * 6;
}

Value Levels::count() const { return kind_.has_levels ? size_field(offsetof(ImageSize, levels)) : 1; }

Level Levels::first() const {
    const Value width = size_field(offsetof(ImageSize, width)), height = size_field(offsetof(ImageSize, height));
    return {width, height, kind_.type == TextureType::flat ? 1 : size_field(offsetof(ImageSize, layers)),
            faces_before(width)};
}

Value Levels::faces_before(Value side) const {
    return first_face_.is(0) ? first_face_ : first_face_ * dot_halves(side, side);
}

Level Levels::at(Value index) const {
    const Level top = first();
    if (!kind_.has_levels || index.is(0)) return top;
    const auto halved = [&](Value side) { return max(side >> index, 1); };
    const Value width = halved(top.width), height = kind_.type == TextureType::cube ? width : halved(top.height);
    const Value layers = kind_.type == TextureType::volume ? halved(top.layers) : top.layers;
    const Value start = builder_.add({Op::table_entry, Type::integer, shape_}, {index});
    return {width, height, layers, start + faces_before(width)};
}

} // namespace verso::raster
