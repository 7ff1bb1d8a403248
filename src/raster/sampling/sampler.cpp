#include "raster/sampling/sampler.h"

#include "raster/sampling/cube.h"
#include "raster/sampling/level_of_detail.h"

namespace verso::raster {

using jit::ImageOp;

LookupSampler::LookupSampler(Builder& builder, const jit::ImageInstruction& instruction, const LookupKind& kind,
                             const Levels& levels, const Texels& texels)
    : builder_(builder),
      instruction_(instruction),
      kind_(kind),
      levels_(levels),
      texels_(texels),
      filter_(builder, instruction, kind, texels) {}

Coordinates LookupSampler::place() const {
    const auto& [u, v, w] = instruction_.coordinates;
    switch (kind_.type) {
    case TextureType::flat: return {u, v, 0};
    case TextureType::array:
        return {u, v, to_integer(round_even(clamp(w, 0.0f, to_float(levels_.first().layers - 1))))};
    case TextureType::cube:
    case TextureType::cube_array: return CubeFace(instruction_.coordinates).point();
    case TextureType::volume: break;
    }
    return {u, v, w};
}

Value LookupSampler::with_offset(const Coordinates& place, uint32_t axis, Value size) const {
    const int32_t texels = instruction_.offset[axis];
    return texels == 0 ? place[axis] : place[axis] + float(texels) / to_float(size);
}

Value LookupSampler::biased(Value detail) const {
    return instruction_.op == ImageOp::sample_biased ? detail + instruction_.level : detail;
}

LookupSampler::Choice LookupSampler::choose_levels(Value detail) const {
    const Value least = levels_.least_detail(), greatest = levels_.greatest_detail();
    Choice choice{levels_.first(), levels_.first(), {filter_.full_weight().type, 0}, kind_.magnify == Filter::nearest};
    if (kind_.magnify != kind_.minify) choice.nearest = (clamp(detail, least, greatest) > 0.0f) ^ choice.nearest;
    if (!kind_.has_levels) return choice;

    const Value last = levels_.count() - 1;
    const Value lowest = clamp(least, 0.0f, to_float(last)), highest = clamp(greatest, 0.0f, to_float(last));
    const Value level = clamp(detail, lowest, highest);
    if (kind_.mip == Filter::nearest) {
        choice.finer = levels_.at(to_integer(apply(jit::Op::ceil, {level - 0.5f})));
        return choice;
    }
    const Position position{level + Position::zero};
    choice.finer = levels_.at(position.whole());
    choice.coarser = levels_.at(min(position.whole() + 1, last));
    choice.coarser_weight = filter_.share_of(filter_.full_weight(), position);
    return choice;
}

std::vector<Footprint> LookupSampler::footprints_in(const Level& level, const Coordinates& place, Value weight,
                                                    Value nearest) const {
    const auto along = [&](uint32_t axis, Value size) {
        if (kind_.type == TextureType::cube) return cube_taps(place[axis], size, nearest);
        return filter_taps(with_offset(place, axis, size), size, kind_.wraps[axis], nearest);
    };
    const Taps x = along(0, level.width), y = along(1, level.height);
    if (kind_.type != TextureType::volume) return {{level, x, y, place[2], weight}};
    const Taps z = along(2, level.layers);
    const Value far_weight = filter_.share_of(weight, z.position);
    return {{level, x, y, z.wrapped(0), weight - far_weight}, {level, x, y, z.wrapped(1), far_weight}};
}

ValueList LookupSampler::nearest_in(const Level& level, const Coordinates& place) const {
    const auto along = [&](uint32_t axis, Value size) {
        return nearest_texel(with_offset(place, axis, size), size, kind_.wraps[axis]);
    };
    const Value x = along(0, level.width), y = along(1, level.height);
    const Value layer = kind_.type == TextureType::volume ? along(2, level.layers) : place[2];
    return filter_.value_of(texels_.load(level.index_of(x, y, layer), level.width));
}

ValueList LookupSampler::sample_at(const Coordinates& place, const Choice& choice) const {
    const bool blends = kind_.mip == Filter::linear;
    if (choice.nearest.is(true) && !blends) return nearest_in(choice.finer, place);
    const std::vector<Footprint> finer =
        footprints_in(choice.finer, place, filter_.full_weight() - choice.coarser_weight, choice.nearest);
    if (finer.size() == 1 && !blends) return filter_.total_of(finer[0]);

    const auto add = [&](ValueList sums, const std::vector<Footprint>& footprints) {
        for (const Footprint& footprint : footprints) sums = filter_.add(std::move(sums), footprint);
        return sums;
    };
    if (!blends) return filter_.total(add(filter_.empty_sums(), finer));

    const auto coarser = [&] { return footprints_in(choice.coarser, place, choice.coarser_weight, choice.nearest); };
    if (kind_.has_twins || kind_.is_large)
        for (const Footprint& footprint : coarser()) filter_.prepare(footprint);
    const ValueList sums = add(filter_.empty_sums(), finer);
    const auto finer_alone = [&] { return filter_.with_idle_taps(sums); };
    const Value coarser_counts = choice.coarser_weight > Value(choice.coarser_weight.type, 0);
    return filter_.total(
        shortcut_unless(builder_, coarser_counts, Odds::even, finer_alone, [&] { return add(sums, coarser()); }));
}

ValueList LookupSampler::sample_anisotropically() const {
    const Probes probes(gradients_of(instruction_, kind_.type), levels_.first(), levels_.anisotropy());
    const Choice choice = choose_levels(biased(probes.level));
    const Coordinates center = place();

    const auto starting_at = [&](float first) {
        const jit::VariableId variable = builder_.variable(jit::Type::floating, jit::Variable::Kind::merge);
        builder_.set(variable, first);
        return variable;
    };
    const jit::VariableId next_step = starting_at(0.5f);
    std::vector<jit::VariableId> sums(filter_.empty_sums().size());
    for (jit::VariableId& sum : sums) sum = starting_at(0);

    const jit::NodeId done = builder_.begin_scope();
    builder_.begin_loop();
    const Value step = builder_.get(next_step);
    const ValueList probe = sample_at(probes.at(step, center), choice);
    for (size_t i = 0; i < sums.size(); ++i) {
        const Value counted = select(step < probes.count, probe[i], 0.0f);
        builder_.set(sums[i], builder_.get(sums[i]) + counted);
    }
    builder_.set(next_step, step + 1.0f);
    builder_.begin_if(!in_any_lane(builder_, step + 1.0f < probes.count));
    builder_.leave(done);
    builder_.end();
    builder_.end();
    builder_.end_scope();

    ValueList means;
    for (const jit::VariableId sum : sums) means.push_back(builder_.get(sum) / probes.count);
    return means;
}

jit::Texel LookupSampler::sample() const {
    if (instruction_.op == ImageOp::sample_level) {
        const Choice choice = choose_levels(instruction_.level);
        return texels_.complete(sample_at(place(), choice));
    }
    if (kind_.is_anisotropic) return texels_.complete(sample_anisotropically());
    const Gradients gradients = gradients_of(instruction_, kind_.type);
    const Choice choice = choose_levels(biased(level_of_detail(gradients, levels_.first(), kind_.type)));
    return texels_.complete(sample_at(place(), choice));
}

jit::Texel LookupSampler::gather() const {
    const Coordinates at = place();
    const Level level = levels_.first();
    const auto along = [&](uint32_t axis, Value size) {
        return gather_taps(with_offset(at, axis, size), size, kind_.wraps[axis]);
    };
    const Value layer = kind_.type == TextureType::volume ? 0 : at[2];
    return filter_.gather({level, along(0, level.width), along(1, level.height), layer, filter_.full_weight()});
}

} // namespace verso::raster
