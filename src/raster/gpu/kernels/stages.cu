// What surrounds a shader: its attributes, its varyings, its targets and its clock. The linker pastes one of these
// routines for each that a pipeline has.
#include "raster/gpu/kernels/contexts.h"
#include "raster/gpu/kernels/texels.h"
#include "raster/rules/blending.h"
#include "raster/rules/clipping.h"
#include "raster/rules/vertices.h"

VERSO_BEGIN_KERNELS
namespace {

/// Writes the shader's color to each covered sample of one target, as the texel `texel_for(stored)`.
template <bool Blends, class TexelFor>
VERSO_INLINE void write_samples(const TargetDetail& target, const TexelFor& texel_for) {
    const auto context = given<Bank::context, TargetContext>();
    const Surface surface = in_global(context.colors)[target.index];
    const TexelLayout layout = target.layout;
    Int4 texel{};
    if (!Blends) texel = texel_for(Int4{});
#pragma nounroll
    for (uint32_t sample = 0; sample < settings().samples; ++sample) {
        if ((context.coverage >> sample & 1) == 0) continue;
        const uint32_t index = texel_at(surface, context.x, context.y, sample);
        const Int4 stored = Blends || !target.writes_all ? load_texel(surface.texels, index, layout.bytes) : Int4{};
        if (Blends) texel = texel_for(stored);
        Int4 merged = texel;
        VERSO_UNROLL
        for (uint32_t word = 0; word < 4; ++word)
            if (!target.writes_all)
                merged[word] = stored[word] ^ ((stored[word] ^ texel[word]) & splat(target.written_bits[word]));
        store_texel(surface.texels, index, layout.bytes, merged);
    }
}

/// In the stored order. A normalized target clamps what it blends.
VERSO_INLINE Float4 for_blending(const TexelLayout& layout, Float4 color) {
    if (layout.is_normalized())
        color = {saturate(color[0]), saturate(color[1]), saturate(color[2]), saturate(color[3])};
    return swizzled(layout, color);
}

} // namespace

/// An element past the end of its buffer reads as zero.
VERSO_ROUTINE fetch_attribute() {
    const auto attribute = given<Bank::detail, AttributeDetail>();
    const VertexStream stream = in_global(given<Bank::context, VertexContext>().streams)[attribute.stream];
    const auto element = given<Bank::value, uint32_t>();
    const auto* words = reinterpret_cast<const int32_t*>(stream.first + uint64_t(element) * attribute.stride);
    const VertexFormatInfo format = attribute.format;
    Int4 stored{};
    VERSO_UNROLL
    for (uint32_t word = 0; word < 4; ++word)
        if (element < stream.count && 4 * word < format.bytes()) stored[word] = splat(__nvvm_ldg_i(words + word));

    Float4 values = format.component_bytes == 4 ? unpack<Packing::bits32>(stored) : decode_narrow(format, stored);
    const Float one = attribute.integer_input ? as_float(splat(1)) : splat(1.0f);
    VERSO_UNROLL
    for (uint32_t k = 0; k < 4; ++k)
        if (k >= format.components) values[k] = k == 3 ? one : splat(0.0f);
    give<Bank::result>(values);
}

/// From the varying at the corner that this thread shaded, to that at its corner of the clipped primitive.
VERSO_ROUTINE clip_varying() {
    const auto origin = given<Bank::context, ClipContext>();
    const auto own = given<Bank::value, float>();
    const bool is_made = origin.vertex == clipping::made_by_clipping;
    const float first = from_quad(is_made ? 0 : origin.vertex, own), second = from_quad(1, own),
                third = from_quad(2, own);
    const auto mixed = [&](size_t corners) {
        return clipping::varying_at({.weights = origin.weights}, corners, [&](size_t corner) {
            return corner == 0 ? first : corner == 1 ? second : third;
        });
    };
    const bool mixes = is_made && !given<Bank::detail, VaryingDetail>().is_flat;
    give<Bank::result>(!mixes ? first : corners_of(settings().topology) == 3 ? mixed(3) : mixed(2));
}

VERSO_ROUTINE interpolate_varying() {
    const auto [center, centroid, sources] = given<Bank::context, VaryingContext>();
    const auto varying = given<Bank::detail, VaryingDetail>();
    const auto own = given<Bank::value, Float>();
    const Float first = from_quad(sources[0], own);
    if (varying.is_flat) return give<Bank::result>(first);
    give<Bank::result>(varying_at(varying.at_centroid ? centroid : center, first, from_quad(sources[1], own) - first,
                                  from_quad(sources[2], own) - first));
}

VERSO_ROUTINE overwrite_target() {
    const auto target = given<Bank::detail, TargetDetail>();
    write_samples<false>(target, [&](const Int4&) {
        return packed(target.layout.packing, swizzled(target.layout, given<Bank::value, Float4>()));
    });
}

VERSO_ROUTINE composite_target() {
    const auto target = given<Bank::detail, TargetDetail>();
    const Float4 source = for_blending(target.layout, given<Bank::value, Float4>());
    const Compositing color(target.blend.color), alpha(target.blend.alpha); // Over gives the same bits.
    write_samples<true>(target, [&](const Int4& stored) {
        Int4 texel;
        with_packing(target.layout.packing, [&]<Packing P>() { texel = composited<P>(source, stored, color, alpha); });
        return texel;
    });
}

VERSO_ROUTINE blend_target() {
    const auto target = given<Bank::detail, TargetDetail>();
    const Float4 source = for_blending(target.layout, given<Bank::value, Float4>());
    const Draw* draw = in_global(given<Bank::context, TargetContext>().draw);
    const Float4 constant = for_blending(target.layout, std::bit_cast<Float4>(draw->blend_constant));
    write_samples<true>(target, [&](const Int4& texel) {
        Float4 stored = unpacked(target.layout.packing, texel), result;
        if (target.layout.channels < 4) stored[3] = splat(1.0f);
        [[clang::always_inline]] blend_in_general(target.blend, {source, stored, constant}, result);
        return packed(target.layout.packing, result);
    });
}

/// Gives when the invocation first asked, and whether it must end. One that is late ends all others too.
VERSO_ROUTINE check_clock() {
    struct Timer {
        uint64_t began;
        uint32_t must_end, unused;
    };
    Watch* watch = nullptr;
    asm("mov.b64 %0, %%watch;" : "=l"(watch));
    const uint64_t now = nanoseconds(), known = given<Bank::value, uint64_t>(), began = known != 0 ? known : now;
    volatile uint32_t& expired = in_global(watch)->expired;
    if (int64_t(now - began) > int64_t(watch->limit)) expired = *watch->told = 1;
    give<Bank::result>(Timer{began, expired});
}

VERSO_KERNEL void run_workgroup(const ComputeJob job) {
    bind(job.arguments, job.watch);
    VERSO_PASTE(compute_shader);
}

VERSO_END_KERNELS
