// From coordinates to texels and weights.
#include "backends/soft/kernels/bilinear.h"
#include "backends/soft/kernels/cube.h"
#include "backends/soft/kernels/sampling.h"

VERSO_BEGIN_KERNELS
namespace {

using Shape = Footprint::Shape;

/// Brings a coordinate into one period of its wrap mode, which is [0, 2] for a mirror and otherwise [0, 1].
HWY_INLINE Float reduce(Float coordinate, Wrap wrap) {
    if (wrap == Wrap::clamp) return saturate(coordinate);
    if (wrap == Wrap::repeat) return at_least(coordinate - hn::Floor(coordinate), splat(0.0f));
    return at_least(fused(hn::Floor(coordinate * splat(0.5f)), splat(-2.0f), coordinate), splat(0.0f));
}

/// For a texel that is at most one outside of a period.
HWY_INLINE Int wrapped(Int texel, Int size, Wrap wrap) {
    const Int last = size - splat(1);
    if (wrap == Wrap::repeat) texel = pick(texel < splat(0), last, pick(texel > last, texel - size, texel));
    if (wrap == Wrap::mirror) texel = pick(texel > last, size + last - texel, texel);
    return clamp(texel, splat(0), last);
}

/// Which lanes take one texel, not two.
struct Nearest {
    bool any;
    Mask lanes;
};

HWY_INLINE void store_weights(RowWeights weights, Footprint& footprint, uint32_t lane) {
    store(weights.top, &footprint.weights[0][lane]);
    store(weights.bottom, &footprint.weights[1][lane]);
}

struct Square {
    Level level;
    Taps x, y;
    Int layer, weight;
};

HWY_INLINE void place_across_edges(const Square& square, const SamplerState& sampler, Footprint& footprint,
                                   uint32_t lane) {
    const auto column = [&](int32_t step) {
        return wrapped(square.x.first + splat(step), square.level.width, sampler.wrap_u);
    };
    const auto row = [&](int32_t step) {
        return texel_index(square.level, splat(0),
                           wrapped(square.y.first + splat(step), square.level.height, sampler.wrap_v), square.layer);
    };
    const Int left = column(0), right = column(1), top = row(0), bottom = row(1);
    store(top + left, &footprint.texels[0][lane]);
    store(top + right, &footprint.texels[1][lane]);
    store(bottom + left, &footprint.texels[2][lane]);
    store(bottom + right, &footprint.texels[3][lane]);
    footprint.shapes[lane / lanes] = all(right == left + splat(1)) ? Shape::pairs : Shape::scattered;
}

/// A tap past a face's edge is looked at from the cube's center, and so found on the next face. One past a corner has
/// no texel, and gives its weight to the other three.
HWY_INLINE void place_across_seams(const Square& square, Nearest nearest, Footprint& footprint, uint32_t lane) {
    const Int size = square.level.width, last = size - splat(1);
    const auto on_face = [&](Int texel) {
        return nearest.any ? pick(nearest.lanes, hn::Min(texel, last), texel) : texel;
    };
    const auto from_center = [&](Int texel) { return to_float(texel + texel - last); };
    const auto to_texel = [&](Float along) { return hn::Min(shift_down<1>(to_int(along) + size), last); };

    const auto [top, bottom] = bilinear_weights(square.weight, square.x, square.y);
    Int4 weights{field<0, 16>(top), field<16, 16>(top), field<0, 16>(bottom), field<16, 16>(bottom)};
    std::array<Mask, 4> past_corner;
    Int spare = splat(0);
    VERSO_UNROLL
    for (uint32_t tap = 0; tap < 4; ++tap) {
        const Int x = on_face(square.x.first + splat(tap % 2)), y = on_face(square.y.first + splat(tap / 2));
        past_corner[tap] = !(is_within(x, size) | is_within(y, size));
        spare += only(past_corner[tap], weights[tap]);
        const Float t = from_center(pick(past_corner[tap], clamp(y, splat(0), last), y));
        const Direction direction = CubeFace::direction_of(square.layer, {from_center(x), t, to_float(size)});
        const CubeFace face(direction);
        const FaceVector seen = face.see(direction);
        store(texel_index(square.level, to_texel(seen.s), to_texel(seen.t), face.index()),
              &footprint.texels[tap][lane]);
    }
    const Int third = shift_down<16>(spare * splat(65536 / 3));
    VERSO_UNROLL
    for (uint32_t tap = 0; tap < 4; ++tap) weights[tap] += pick(past_corner[tap], hn::Neg(third * splat(3)), third);
    store_weights({weights[0] | shift_up<16>(weights[1]), weights[2] | shift_up<16>(weights[3])}, footprint, lane);
    footprint.shapes[lane / lanes] = Shape::scattered;
}

template <TextureType Type, bool Mipped>
class FootprintFinder {
public:
    HWY_INLINE FootprintFinder(const Lookup& lookup, SamplerScratch& scratch)
        : lookup_(lookup),
          shape_(lookup.image.shape),
          sampler_(lookup.sampler),
          footprints_(scratch.footprints.data()),
          has_offset_(lookup.has_offset()),
          blends_levels_(Mipped && sampler_.mip == Filter::linear) {
        scratch.footprint_count = slices * (blends_levels_ ? 2 : 1);
    }

    HWY_INLINE void find(uint32_t lane, const Lanes& levels) {
        lane_ = lane;
        read_coordinates();
        const bool one_filter = sampler_.magnify == sampler_.minify;
        const Float detail =
            Mipped || !one_filter ? clamp(load(levels, lane), sampler_.min_level, sampler_.max_level) : splat(0.0f);
        nearest_ = {!one_filter || sampler_.magnify == Filter::nearest, everywhere(true)};
        if (!one_filter)
            nearest_.lanes = where(sampler_.magnify == Filter::nearest ? detail <= splat(0.0f) : detail > splat(0.0f));

        const Int whole = splat(Footprint::full_weight);
        if constexpr (!Mipped) {
            in_level(first_level_of(shape_), whole, footprints_);
        } else {
            const Float level = clamp(detail, 0, float(shape_.levels - 1));
            const Int position =
                blends_levels_ ? to_int(level * splat(256.0f)) : shift_up<8>(to_int(hn::Ceil(level - splat(0.5f))));
            const Int finer = shift_down<8>(position), coarser_weight = share_of(whole, field<0, 8>(position));
            in_level(level_of(shape_, finer), whole - coarser_weight, footprints_);
            if (!blends_levels_) return;
            if (all(coarser_weight == splat(0))) {
                for (uint32_t slice = 0; slice < slices; ++slice)
                    footprints_[slices + slice].shapes[lane / lanes] = Shape::none;
            } else {
                in_level(level_of(shape_, hn::Min(finer + splat(1), splat(shape_.levels - 1))), coarser_weight,
                         footprints_ + slices);
            }
        }
    }

private:
    static constexpr uint32_t slices = Type == TextureType::volume ? 2 : 1;

    HWY_INLINE void read_coordinates() {
        VERSO_UNROLL
        for (uint32_t axis = 0; axis < (Type == TextureType::flat ? 2 : 3); ++axis)
            coordinates_[axis] = load(lookup_.coordinates[axis], lane_);
        layer_ = splat(0);
        if constexpr (Type == TextureType::array) layer_ = to_int(clamp(coordinates_[2], 0, float(shape_.layers - 1)));
        if constexpr (Type == TextureType::cube) {
            const Direction direction{coordinates_[0], coordinates_[1], coordinates_[2]};
            const CubeFace face(direction);
            const FaceVector seen = face.see(direction);
            const Float half = splat(0.5f), scale = half / seen.out;
            coordinates_[0] = fused(seen.s, scale, half), coordinates_[1] = fused(seen.t, scale, half);
            layer_ = face.index();
        }
    }

    HWY_INLINE Taps along(uint32_t axis, Int size) const {
        Float coordinate = coordinates_[axis];
        if (has_offset_) coordinate += splat(float(lookup_.instruction.offset[axis])) / to_float(size);
        coordinate = reduce(coordinate, Type == TextureType::cube ? Wrap::clamp : sampler_.wrap(axis));
        const Int position = to_int(position_of(coordinate, size));
        if (!nearest_.any) return taps_at(position);
        return taps_at(pick(nearest_.lanes, shift_up<8>(to_int(hn::Floor(coordinate * to_float(size)))), position));
    }

    HWY_INLINE void in_level(const Level& level, Int weight, Footprint* footprints) const {
        const Taps x = along(0, level.width), y = along(1, level.height);
        if constexpr (Type != TextureType::volume) {
            place({level, x, y, layer_, weight}, footprints[0]);
        } else {
            const Taps z = along(2, level.layers);
            const Int far_weight = share_of(weight, z.fraction);
            for (uint32_t slice = 0; slice < 2; ++slice)
                place({level, x, y, wrapped(z.first + splat(slice), level.layers, sampler_.wrap_w),
                       slice == 0 ? weight - far_weight : far_weight},
                      footprints[slice]);
        }
    }

    HWY_INLINE void place(const Square& square, Footprint& footprint) const {
        const auto& [level, x, y, layer, weight] = square;
        store_weights(bilinear_weights(weight, x, y), footprint, lane_);
        if (!all(is_within(x.first, level.width - splat(1)) & is_within(y.first, level.height - splat(1))))
            [[unlikely]] {
            if constexpr (Type == TextureType::cube) return place_across_seams(square, nearest_, footprint, lane_);
            return place_across_edges(square, sampler_, footprint, lane_);
        }
        const Int top_left = Type == TextureType::flat ? level.start + y.first * level.width + x.first
                                                       : texel_index(level, x.first, y.first, layer);
        store(top_left, &footprint.texels[0][lane_]);
        store(top_left + level.width, &footprint.texels[2][lane_]);
        footprint.shapes[lane_ / lanes] = Shape::pairs;
    }

    const Lookup& lookup_;
    const ImageShape& shape_;
    const SamplerState sampler_;
    Footprint* footprints_;
    bool has_offset_, blends_levels_;

    // Of the vector in hand.
    uint32_t lane_ = 0;
    std::array<Float, 3> coordinates_;
    Int layer_;
    Nearest nearest_;
};

template <TextureType Type, bool Mipped>
void find_all(const Lookup& lookup, const Lanes& levels, SamplerScratch& scratch) {
    FootprintFinder<Type, Mipped> finder(lookup, scratch);
    for (uint32_t lane = lookup.first_lane, end = lookup.end_lane; lane < end; lane += lanes) finder.find(lane, levels);
}

template <bool Mipped>
constexpr std::array finders{find_all<TextureType::flat, Mipped>, find_all<TextureType::array, Mipped>,
                             find_all<TextureType::volume, Mipped>, find_all<TextureType::cube, Mipped>};

} // namespace

void find_footprints(const Lookup& lookup, const Lanes& levels, SamplerScratch& scratch) {
    const ImageShape& shape = lookup.image.shape;
    const bool mipped = shape.levels > 1 && lookup.instruction.op != ImageOp::gather;
    (mipped ? finders<true> : finders<false>)[size_t(shape.type)](lookup, levels, scratch);
}

VERSO_END_KERNELS
