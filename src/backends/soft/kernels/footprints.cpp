// From coordinates to texels and weights. Positions have eight bits below the texel, and a lane's weights always sum to
// Footprint::full_weight, so a flat color filters to itself.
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

/// The first of two taps along one axis, and the second's share in 256ths.
struct Taps {
    Int first, fraction;
};

/// Which lanes take one texel, not two.
struct Nearest {
    bool any;
    Mask lanes;
};

HWY_INLINE Taps taps_at(Float reduced, Int size, Nearest nearest) {
    Int position = to_int(fused(reduced, to_float(shift_up<8>(size)), splat(-128.0f)));
    if (nearest.any) position = pick(nearest.lanes, shift_up<8>(to_int(hn::Floor(reduced * to_float(size)))), position);
    return {shift_down<8>(position), field<0, 8>(position)};
}

/// `fraction` 256ths of a weight. Both fit in 16 bits.
HWY_INLINE Int share_of(Int weight, Int fraction) {
    return as_int(hn::MulHigh(hn::BitCast(half_words, weight), hn::BitCast(half_words, shift_up<8>(fraction))));
}

/// Top left, top right, bottom left, bottom right.
HWY_INLINE Int4 bilinear_weights(Int weight, Taps x, Taps y) {
    const Int right = share_of(weight, x.fraction), left = weight - right;
    const Int bottom_left = share_of(left, y.fraction), bottom_right = share_of(right, y.fraction);
    return {left - bottom_left, right - bottom_right, bottom_left, bottom_right};
}

HWY_INLINE void store_weights(const Int4& weights, Footprint& footprint, uint32_t lane) {
    store(weights[0] | shift_up<16>(weights[1]), &footprint.weights[0][lane]);
    store(weights[2] | shift_up<16>(weights[3]), &footprint.weights[1][lane]);
}

struct Square {
    Level level;
    Taps x, y;
    Int layer, weight;
};

HWY_NOINLINE void place_across_edges(const Square& square, const SamplerState& sampler, Footprint& footprint,
                                     uint32_t lane) {
    const auto column = [&](int32_t step) {
        return wrapped(square.x.first + splat(step), square.level.width, sampler.wrap[0]);
    };
    const auto row = [&](int32_t step) {
        return texel_index(square.level, splat(0),
                           wrapped(square.y.first + splat(step), square.level.height, sampler.wrap[1]), square.layer);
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
HWY_NOINLINE void place_across_seams(const Square& square, Nearest nearest, Footprint& footprint, uint32_t lane) {
    const Int size = square.level.width, last = size - splat(1);
    const auto on_face = [&](Int texel) {
        return nearest.any ? pick(nearest.lanes, hn::Min(texel, last), texel) : texel;
    };
    const auto from_center = [&](Int texel) { return to_float(texel + texel - last); };
    const auto to_texel = [&](Float along) { return hn::Min(shift_down<1>(to_int(along) + size), last); };

    Int4 weights = bilinear_weights(square.weight, square.x, square.y);
    std::array<Mask, 4> past_corner;
    Int spare = splat(0);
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
    for (uint32_t tap = 0; tap < 4; ++tap) weights[tap] += pick(past_corner[tap], hn::Neg(third * splat(3)), third);
    store_weights(weights, footprint, lane);
    footprint.shapes[lane / lanes] = Shape::scattered;
}

/// Pixels that run along the image's rows, at no less than half its size, reach only a few texels of three rows.
HWY_INLINE bool fits_window(Int top_left, int32_t width, Footprint& footprint, uint32_t lane) {
    const int32_t* stored = &footprint.texels[0][lane];
    const Int in_first_row = top_left - splat(std::min(stored[0], stored[2])),
              in_second_row = in_first_row - splat(width);
    const Mask first = is_within(in_first_row, splat(lanes - 1));
    store(pick(first, in_first_row, in_second_row + splat(lanes)), &footprint.texels[1][lane]);
    return all(first | is_within(in_second_row, splat(lanes - 1)));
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
            in_level({splat(shape_.width), splat(shape_.height), splat(shape_.layers), splat(shape_.level_starts[0])},
                     whole, footprints_);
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
        return taps_at(reduce(coordinate, Type == TextureType::cube ? Wrap::clamp : sampler_.wrap[axis]), size,
                       nearest_);
    }

    HWY_INLINE void in_level(const Level& level, Int weight, Footprint* footprints) const {
        const Taps x = along(0, level.width), y = along(1, level.height);
        if constexpr (Type != TextureType::volume) {
            place({level, x, y, layer_, weight}, footprints[0]);
        } else {
            const Taps z = along(2, level.layers);
            const Int far_weight = share_of(weight, z.fraction);
            for (uint32_t slice = 0; slice < 2; ++slice)
                place({level, x, y, wrapped(z.first + splat(slice), level.layers, sampler_.wrap[2]),
                       slice == 0 ? weight - far_weight : far_weight},
                      footprints[slice]);
        }
    }

    HWY_INLINE void place(const Square& square, Footprint& footprint) const {
        const auto& [level, x, y, layer, weight] = square;
        store_weights(bilinear_weights(weight, x, y), footprint, lane_);
        if (!all(is_within(x.first, level.width - splat(1)) & is_within(y.first, level.height - splat(1))))
            [[unlikely]] {
            if constexpr (Type == TextureType::cube)
                return place_across_seams(Square(square), nearest_, footprint, lane_);
            return place_across_edges(Square(square), sampler_, footprint, lane_);
        }
        const Int top_left = Type == TextureType::flat ? level.start + y.first * level.width + x.first
                                                       : texel_index(level, x.first, y.first, layer);
        store(top_left, &footprint.texels[0][lane_]);
        store(top_left + level.width, &footprint.texels[2][lane_]);
        const bool window =
            !Mipped && Type != TextureType::cube && fits_window(top_left, shape_.width, footprint, lane_);
        footprint.shapes[lane_ / lanes] = window ? Shape::window : Shape::pairs;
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
