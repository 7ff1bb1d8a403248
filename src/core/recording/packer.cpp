#include "core/recording/packer.h"

#include "base/ranges.h"
#include "core/resources/format_rules.h"
#include "pack_shaders.h"

#include <algorithm>

namespace verso::core {
namespace {

// Larger jobs go in pieces, which keeps scratch memory small.
constexpr uint32_t canvas_side = 1024;
constexpr uint64_t most_dispatched_words = 4 << 20;
constexpr uint32_t workgroup_words = 128, workgroups_across = 1024;

enum class Storing : uint32_t { unorm8, halves, integers8, integers16, words, rgb10a2, rg11b10 };

/// The shader's `Job`.
struct Constants {
    uint32_t first_word, pitch;
    uint32_t x, y, layer, width;
    uint32_t texels, texel_bytes;
    Storing storing;
    uint32_t swap_red_blue, gather;
    uint32_t end_word;
};

Storing storing_of(const FormatInfo& format) {
    if (format.format == Format::rgb10a2) return Storing::rgb10a2;
    if (format.format == Format::rg11b10f) return Storing::rg11b10;
    const uint32_t channel_bytes = format.block_bytes / format.channels;
    if (format.is_depth() || channel_bytes == 4) return Storing::words;
    if (format.is_integer()) return channel_bytes == 1 ? Storing::integers8 : Storing::integers16;
    return channel_bytes == 1 ? Storing::unorm8 : Storing::halves;
}

Constants constants_of(const PackJob& job, const TextureArea& area) {
    const FormatInfo& format = info_of(area.texture->info.format);
    const bool converts = job.conversion == command::Conversion::rgba8;
    const Region& region = area.region;
    return {.x = region.x,
            .y = region.y,
            .layer = area.layer,
            .width = region.width,
            .texels = job.points.empty() ? region.width * region.height : uint32_t(job.points.size()),
            .texel_bytes = converts || format.is_depth() ? 4u : format.block_bytes,
            .storing = converts ? Storing::unorm8 : storing_of(format),
            .swap_red_blue = job.swap_red_blue,
            .gather = !job.points.empty()};
}

/// The set that binds `entry` alone, which `sets` keeps for the next time.
Result<const BindingSetRecord*> set_of(Factory& factory, BindingSets& sets, const LayoutRecord* layout,
                                       const BindingSetRecord::Entry& entry) {
    for (const std::unique_ptr<BindingSetRecord>& set : sets) {
        const TextureView& view = set->entries.front().view;
        if (set->layout == layout && view.first_level == entry.view.first_level &&
            view.first_layer == entry.view.first_layer)
            return set.get();
    }
    auto set = std::make_unique<BindingSetRecord>();
    set->internal = true;
    set->layout = layout;
    set->entries = {entry};
    return factory.add_set(sets, std::move(set));
}

} // namespace

/// A job, ready to run in as many pieces as it takes.
struct Packer::Run {
    const PipelineResource* pipeline;
    BoundSets sets;
    Constants constants;

    uint64_t words() const { return divide_up(uint64_t(constants.texels) * constants.texel_bytes, 4); }
};

Packer::Packer(Features features, Factory& factory, Encoder& encoder, Uploads& uploads)
    : factory_(factory),
      encoder_(encoder),
      uploads_(uploads),
      has_views_(features.has(Feature::texture_views)),
      computes_(has_views_ && features.has(Feature::compute)) {}

void Packer::clear() {
    pipelines_ = {};
    points_ = {};
    words_ = {};
    canvas_ = {};
    copied_source_ = {};
}

bool Packer::reads_directly(const TextureRecord& texture) const {
    const bool srgb = info_of(texture.info.format).encoding == Encoding::srgb;
    if (texture.foreign) return !srgb && has(texture.info.usage, Usage::sampled);
    return !srgb || has_views_;
}

Packer::Variant Packer::variant_for(const TextureRecord& source, bool compute) const {
    const bool seen_as_2d = !reads_directly(source) || (has_views_ && source.info.type != TextureType::volume);
    return {scalar_type_of(source.info.format), seen_as_2d ? TextureType::flat : source.info.type, compute};
}

Result<void> Packer::compile_for(const TextureRecord& source, bool compute) {
    return compile(variant_for(source, compute));
}

Result<void> Packer::compile(Variant variant) {
    if (pipeline_of(variant)) return {};
    constexpr std::array shapes{"flat", "array", "volume", "cube"};
    const std::string name = fmt::format("pack_{}_{}.{}", name_of(variant.texel), shapes.at(size_t(variant.shape)),
                                         variant.compute ? "comp" : "frag");
    VERSO_TRY_ASSIGN(const Shader shader, pack_shaders().shader(name));
    VERSO_TRY_ASSIGN(const Shader screen, pack_shaders().shader("screen.vert"));
    VERSO_TRY_ASSIGN(Ref<PipelineResource> made,
                     variant.compute
                         ? factory_.make_pipeline(ComputePipelineDesc{.shader = shader, .label = name}, true)
                         : factory_.make_pipeline({.vertex = screen, .fragment = shader, .label = name}, true));
    pipeline_of(variant) = std::move(made);
    return {};
}

Result<Packer::Run> Packer::prepare(const PackJob& job, bool compute) {
    TextureArea area = job.from;
    Format format = area.texture->info.format;
    if (info_of(format).encoding == Encoding::srgb) format = info_of(format).twin;
    if (!reads_directly(*area.texture)) {
        const Size size = area.region.size();
        if (area.aspect != Aspect::color)
            return refuse(ErrorCode::unavailable, resource_of(area.texture),
                          "this back end reads its depth with a shader; wrap it with Usage::sampled");
        if (!copied_source_ || copied_source_->info.size != size || copied_source_->info.format != format) {
            VERSO_TRY_ASSIGN(copied_source_, factory_.make_scratch_texture(size, format, Usage::sampled));
        }
        area = {copied_source_.get(), whole(size)};
        encoder_.copy(job.from, area);
    }

    TextureResource& texture = resource_of(area.texture);
    TextureView view{&texture, format, texture.info.type, area.level, 1, 0, texture.tracked_layers()};
    if (has_views_ && view.type != TextureType::volume)
        view = {&texture, format, TextureType::flat, area.level, 1, area.layer};

    Run run{.pipeline = pipeline_of(variant_for(texture, compute)).get(), .constants = constants_of(job, area)};
    VERSO_TRY_ASSIGN(const SamplerRecord* sampler, factory_.nearest_sampler());
    VERSO_TRY_ASSIGN(run.sets[0],
                     set_of(factory_, texture.sets, run.pipeline->layouts[0], {.view = view, .sampler = sampler}));
    if (!points_) {
        VERSO_TRY_ASSIGN(points_, factory_.make_scratch_buffer(most_points * sizeof(uint32_t), Usage::uniform));
    }
    VERSO_TRY_ASSIGN(run.sets[1], set_of(factory_, points_->sets, run.pipeline->layouts[1],
                                         {.buffer = points_.get(), .size = points_->size}));
    if (!job.points.empty()) VERSO_TRY(uploads_.upload_small(*points_, std::as_bytes(job.points)));
    return run;
}

Result<void> Packer::dispatch(Run& run, uint64_t first_word, uint64_t words, BufferResource& to) {
    VERSO_TRY_ASSIGN(run.sets[2],
                     set_of(factory_, to.sets, run.pipeline->layouts[2], {.buffer = &to, .size = to.size}));
    const auto workgroups = uint32_t(divide_up(words, workgroup_words));
    const uint32_t down = divide_up(workgroups, workgroups_across), across = divide_up(workgroups, down);
    run.constants.first_word = uint32_t(first_word);
    run.constants.end_word = uint32_t(first_word + words);
    run.constants.pitch = across * workgroup_words;
    return encoder_.dispatch(*run.pipeline, run.sets, bytes_of(run.constants), command::Dispatch{across, down, 1});
}

Result<TextureArea> Packer::draw(Run& run, uint64_t first_word, uint32_t pitch, Size words) {
    if (!canvas_ || canvas_->info.size.height < words.height) {
        VERSO_TRY_ASSIGN(canvas_, factory_.make_scratch_texture({canvas_side, std::bit_ceil(words.height)},
                                                                Format::rgba8, Usage::target));
    }
    const TextureArea area{canvas_.get(), whole(words)};
    run.constants.first_word = uint32_t(first_word);
    run.constants.pitch = pitch;
    encoder_.cover(area, *run.pipeline, run.sets, bytes_of(run.constants));
    return area;
}

Result<void> Packer::pack(const PackJob& job, BufferResource& to) {
    VERSO_TRY_ASSIGN(Run run, prepare(job, true));
    return dispatch(run, 0, run.words(), to);
}

Result<void> Packer::download(const PackJob& job, DownloadTarget to) {
    VERSO_TRY_ASSIGN(Run run, prepare(job, computes_));
    for (uint64_t done = 0, words = 0; done < run.words(); done += words, to.offset += 4 * words) {
        const uint64_t left = run.words() - done;
        if (computes_) {
            words = std::min(left, most_dispatched_words);
            if (!words_ || words_->size < 4 * words) {
                VERSO_TRY_ASSIGN(words_, factory_.make_scratch_buffer(std::bit_ceil(4 * words), Usage::storage));
            }
            VERSO_TRY(dispatch(run, done, words, *words_));
            encoder_.download(command::DownloadBuffer{words_.get(), 0, 4 * words, to, false});
        } else {
            // Whole rows of the canvas first, then what is left as one short row.
            const Size size = left < canvas_side
                                  ? Size{uint32_t(left), 1}
                                  : Size{canvas_side, uint32_t(std::min<uint64_t>(left / canvas_side, canvas_side))};
            words = size.width * size.height;
            VERSO_TRY_ASSIGN(const TextureArea area, draw(run, done, canvas_side, size));
            encoder_.download(command::DownloadTexture{area, command::Conversion::none, to});
        }
    }
    return {};
}

Result<void> Packer::pack_rows(const PackJob& job, const BufferRows& to) {
    VERSO_TRY_ASSIGN(Run run, prepare(job, false));
    const uint32_t rows = job.from.region.height;
    const auto row_words = uint32_t(run.words() / rows);
    for (uint32_t y = 0; y < rows; y += canvas_side) {
        for (uint32_t x = 0; x < row_words; x += canvas_side) {
            const Size size{std::min(canvas_side, row_words - x), std::min(canvas_side, rows - y)};
            VERSO_TRY_ASSIGN(const TextureArea area, draw(run, uint64_t(y) * row_words + x, row_words, size));
            encoder_.copy(area, BufferRows{to.buffer, to.offset + uint64_t(y) * to.stride + 4 * x, to.stride});
        }
    }
    return {};
}

} // namespace verso::core
