#include "core/recording/pass_recorder.h"

#include "base/ranges.h"
#include "bundle/limits.h"
#include "core/resources/buffers.h"
#include "core/resources/queries.h"

#include <algorithm>

namespace verso::core {
namespace {

/// GL counts vertices and instances in signed integers.
constexpr uint64_t most_elements = INT32_MAX;

std::string describe(const TargetFormats& formats) {
    std::string color;
    for (const Format format : formats.color)
        if (format != Format::none) color += fmt::format("{}{}", color.empty() ? "" : ", ", name_of(format));
    return fmt::format("color [{}], depth {} and {} samples", color, name_of(formats.depth), formats.samples);
}

bool is_inside(const Region& region, Size size) {
    return fits(region.x, region.width, size.width) && fits(region.y, region.height, size.height);
}

Error bad_elements(const BufferResource& buffer, uint64_t offset, uint64_t alignment, uint64_t count,
                   std::string_view elements, uint64_t bytes) {
    if (offset % alignment != 0)
        return refuse(ErrorCode::bad_range, buffer, "its {} start at offset {}; use a multiple of {}", elements, offset,
                      alignment);
    return refuse(ErrorCode::bad_range, buffer,
                  "{} {} take {} bytes from offset {}, but it has {}; draw fewer, or make it larger", count, elements,
                  bytes, offset, buffer.length);
}

bool is_plain(const Draw& draw) {
    const auto blend_bits = std::bit_cast<std::array<uint64_t, 2>>(draw.blend_constant);
    return !draw.viewport && !draw.scissor && !draw.query &&
           (blend_bits[0] | blend_bits[1] | draw.stencil_reference) == 0;
}

} // namespace

PassRecorder::PassRecorder(const Traits& traits, const Registry& registry, Factory& factory, Scheduler& scheduler,
                           Encoder& encoder)
    : registry_(registry),
      factory_(factory),
      scheduler_(scheduler),
      encoder_(encoder),
      constants_alignment_(traits.constants_alignment) {}

void PassRecorder::begin(const PassDesc& desc) try {
    label_ = desc.label;
    Result<void> begun = attachments_.take(factory_, subject(), desc);
    if (begun && desc.occlusion) begun = begin_queries(desc.occlusion);
    if (!begun) reject(std::move(begun.error()));
} catch (const std::bad_alloc&) {
    reject_for_memory();
}

Result<void> PassRecorder::begin_queries(const QuerySetHandle& set) {
    VERSO_TRY_ASSIGN(QuerySetResource * queries, registry_.find<QuerySetResource>(set.id));
    if (queries->type != QueryType::occlusion)
        return refuse(ErrorCode::invalid_argument, *queries, "it holds timestamps; a pass takes occlusion queries");
    occlusion_ = Ref(queries);
    queried_.assign(queries->count, false);
    return {};
}

void PassRecorder::clear() {
    error_.reset();
    draws_ = 0;
    attachments_.clear();
    occlusion_ = {};
    queried_.clear();
    held_.clear();
    fits_.clear();
    current_ = {};
    checked_ = {};
    commands_.clear();
    constants_used_ = 0;
}

bool PassRecorder::reject(Error error) {
    error_ = std::move(error);
    return false;
}

void PassRecorder::reject_for_memory() {
    reject(error_or_no_memory([&] {
        return refuse(ErrorCode::out_of_memory, subject(),
                      "the host has no memory to record it; draw less in one pass");
    }));
}

template <class T>
[[gnu::always_inline]] inline PassRecorder::Held* PassRecorder::hold(ResourceId id) {
    if (id.index < places_.size() && places_[id.index] < held_.size()) [[likely]] {
        Held& held = held_[places_[id.index]];
        const Resource& resource = *held.resource;
        if (held.id == id && resource.is<T>() && !resource.dropped.load(std::memory_order_relaxed)) [[likely]]
            return &held;
    }
    return hold_new<T>(id);
}

template <class T>
[[gnu::noinline]] PassRecorder::Held* PassRecorder::hold_new(ResourceId id) {
    const Lock lock(scheduler_);
    Result<T*> resource = registry_.find<T>(id);
    if (!resource) {
        reject(std::move(resource.error()));
        return nullptr;
    }
    if (id.index >= places_.size()) places_.resize(std::bit_ceil(id.index + 1));
    places_[id.index] = uint32_t(held_.size());
    return &held_.emplace_back(Held{.id = id, .resource = Ref<Resource>(*resource)});
}

inline const BufferResource* PassRecorder::use_buffer(const BufferHandle& handle, Usage usage, uint16_t access) {
    Held* held = hold<BufferResource>(handle.id);
    if (!held) return nullptr;
    const auto& buffer = static_cast<const BufferResource&>(*held->resource);
    if (!has(buffer.usage, usage)) {
        const char* name = usage == Usage::vertex ? "vertex" : usage == Usage::index ? "index" : "indirect";
        reject(refuse(ErrorCode::missing_usage, buffer, "this draw needs it to have Usage::{}", name));
        return nullptr;
    }
    held->access |= access;
    return &buffer;
}

[[gnu::always_inline]] inline const BindingSetRecord* PassRecorder::use_group(const GroupHandle& handle, uint32_t set) {
    Held* held = hold<GroupResource>(handle.id);
    if (!held) return nullptr;
    const LayoutRecord* layout = current_.pipeline->layouts[set];
    for (uint32_t at = held->last_fit; at != no_index; at = fits_[at].earlier)
        if (fits_[at].layout == layout) return fits_[at].bindings;

    return fit_new(*held, set);
}

const BindingSetRecord* PassRecorder::fit_new(Held& group, uint32_t set) {
    const Lock lock(scheduler_);
    auto bindings = fit(factory_, static_cast<GroupResource&>(*group.resource), *current_.pipeline, set);
    if (!bindings) {
        reject(std::move(bindings.error()));
        return nullptr;
    }
    fits_.push_back({(*bindings)->layout, *bindings, std::exchange(group.last_fit, uint32_t(fits_.size()))});
    return *bindings;
}

bool PassRecorder::set_pipeline(const PipelineHandle& handle) {
    const Held* held = hold<PipelineResource>(handle.id);
    if (!held) return false;
    checked_.pipeline = handle.id;
    checked_.groups.fill(Checked::no_id);
    checked_.elements = 0;
    const auto& pipeline = static_cast<const PipelineResource&>(*held->resource);
    if (&pipeline == current_.pipeline) return true;
    if (pipeline.targets != attachments_.formats())
        return reject(refuse(ErrorCode::layout_mismatch, pipeline, "it draws to {}, but {} has {}; make them agree",
                             describe(pipeline.targets), describe(subject()), describe(attachments_.formats())));
    if (pipeline.writes_depth_or_stencil && attachments_.is_depth_read_only())
        return reject(refuse(ErrorCode::layout_mismatch, pipeline,
                             "it writes depth or stencil, which {} has read-only; turn off depth.write, and keep the "
                             "stencil",
                             describe(subject())));
    needs_ = {.vertex_buffers = uint32_t(pipeline.vertex_inputs.size()),
              .constants_bytes = pipeline.own_constants_bytes,
              .readable_bytes = bundle::readable_constants(pipeline.constants_bytes),
              .checks_together = needs_check_together(factory_.adapter(), pipeline),
              .takes_bases = pipeline.reads_base_vertex || pipeline.reads_base_instance};
    for (uint32_t set = 0; set < max_groups; ++set)
        needs_.sets |= uint32_t(!pipeline.layouts[set]->entries.empty()) << set;
    current_.pipeline = &pipeline;
    current_.sets = {};
    commands_.push(command::SetPipeline{&pipeline});
    return true;
}

[[gnu::always_inline]] inline bool PassRecorder::set_groups(const Groups& groups) {
    bool changed = false;
    for (uint32_t set = 0; needs_.sets >> set != 0; ++set) {
        if ((needs_.sets >> set & 1) == 0 || groups[set].id == checked_.groups[set]) continue;
        if (!groups[set]) return reject(missing_group(*current_.pipeline, set));
        const BindingSetRecord* bindings = use_group(groups[set], set);
        if (!bindings) return false;
        checked_.groups[set] = groups[set].id;
        current_.sets[set] = bindings;
        commands_.push(command::SetBindings{set, bindings});
        changed = true;
    }
    if (!changed || !needs_.checks_together) return true;
    Result<void> together = check_together(factory_.adapter(), *current_.pipeline, current_.sets);
    return together || reject(std::move(together.error()));
}

[[gnu::always_inline]] inline bool PassRecorder::set_constants(const Draw& draw) {
    const Bytes constants = draw.constants;
    if (!constants_fit(needs_.constants_bytes, constants))
        return reject(wrong_constants(*current_.pipeline, constants.size()));
    if (needs_.constants_bytes == 0 && !needs_.takes_bases) return true;
    const size_t offset = (constants_used_ + constants_alignment_ - 1) & ~size_t(constants_alignment_ - 1);
    constants_end_ = offset + needs_.readable_bytes;
    if (constants_.size() < constants_end_) constants_.resize(2 * constants_end_);
    std::copy_n(constants.data(), needs_.constants_bytes, &constants_[offset]);
    constants_used_ = offset + needs_.constants_bytes;
    commands_.push(command::SetConstants{uint32_t(offset)});
    return !needs_.takes_bases || add_bases(draw, offset);
}

/// Puts gl_BaseVertex and gl_BaseInstance after the constants that start at `offset`.
[[gnu::noinline]] bool PassRecorder::add_bases(const Draw& draw, size_t offset) {
    if (draw.indirect.buffer && current_.pipeline->reads_base_vertex)
        return reject(refuse(ErrorCode::invalid_argument, *current_.pipeline,
                             "{} reads the base vertex, which an indirect draw cannot tell it; use gl_VertexIndex "
                             "alone, or in Slang SV_VulkanVertexID",
                             current_.pipeline->desc.vertex.name()));
    const Mesh& mesh = draw.mesh;
    const uint32_t vertex = mesh.indices.buffer ? uint32_t(mesh.base_vertex) : mesh.first,
                   instance = draw.indirect.buffer ? 0 : draw.first_instance;
    std::memcpy(&constants_[offset + bundle::base_vertex_offset], &vertex, sizeof vertex);
    std::memcpy(&constants_[offset + bundle::base_instance_offset], &instance, sizeof instance);
    constants_used_ = offset + bundle::bases_end;
    return true;
}

[[gnu::always_inline]] inline bool PassRecorder::has_checked_geometry(const Draw& draw) const {
    const auto same = [](const BufferSlice& a, const BufferSlice& b) {
        return a.buffer.id == b.buffer.id && a.offset == b.offset;
    };
    const Mesh& mesh = draw.mesh;
    for (uint32_t index = 0; index < needs_.vertex_buffers; ++index)
        if (!same(mesh.vertices[index], checked_.vertices[index])) return false;
    return same(mesh.indices, checked_.indices) && mesh.index_format == checked_.index_format &&
           checked_.elements != 0 && uint64_t(mesh.first) + mesh.count <= checked_.elements &&
           uint64_t(draw.first_instance) + draw.instances <= checked_.instances;
}

bool PassRecorder::set_geometry(const Draw& draw) {
    if (!set_vertices(draw) || !set_indices(draw)) return false;
    const Mesh& mesh = draw.mesh;
    std::copy_n(mesh.vertices.begin(), needs_.vertex_buffers, checked_.vertices.begin());
    checked_.indices = mesh.indices;
    checked_.index_format = mesh.index_format;
    checked_.elements = draw.indirect.buffer ? 0 : uint64_t(mesh.first) + mesh.count;
    checked_.instances = draw.indirect.buffer ? 0 : uint64_t(draw.first_instance) + draw.instances;
    if (checked_.elements <= most_elements && checked_.instances <= most_elements) return true;
    return reject(refuse(ErrorCode::limit_exceeded, subject(), "a draw counts vertices or instances past {}; split it",
                         most_elements));
}

bool PassRecorder::set_vertices(const Draw& draw) {
    const Mesh& mesh = draw.mesh;
    // Where indices or an indirect buffer choose the vertices, only the first can be checked.
    const uint64_t vertices = mesh.indices.buffer || draw.indirect.buffer ? 1 : uint64_t(mesh.first) + mesh.count;
    const uint64_t instances = draw.indirect.buffer ? 1 : uint64_t(draw.first_instance) + draw.instances;
    uint32_t index = 0;
    for (const PipelineResource::VertexInput& input : current_.pipeline->vertex_inputs) {
        const BufferSlice& slice = mesh.vertices[index];
        if (!slice.buffer)
            return reject(refuse(ErrorCode::missing_binding, *current_.pipeline,
                                 "it reads vertex buffer {0}; put one in mesh.vertices[{0}]", index));
        const BufferResource* buffer = use_buffer(slice.buffer, Usage::vertex, Access::vertex);
        if (!buffer) return false;
        const uint64_t elements = std::max<uint64_t>(input.per_instance ? instances : vertices, 1);
        const uint64_t bytes = (elements - 1) * input.stride + input.extent;
        if (slice.offset % 4 != 0 || !fits(slice.offset, bytes, buffer->length))
            return reject(
                bad_elements(*buffer, slice.offset, 4, elements, input.per_instance ? "instances" : "vertices", bytes));
        if (command::SetVertexBuffer& set = current_.vertices[index];
            set.buffer != buffer || set.offset != slice.offset) {
            set = {index, buffer, slice.offset};
            commands_.push(set);
        }
        ++index;
    }
    return true;
}

bool PassRecorder::set_indices(const Draw& draw) {
    const Mesh& mesh = draw.mesh;
    if (!mesh.indices.buffer) return true;
    const BufferResource* buffer = use_buffer(mesh.indices.buffer, Usage::index, Access::index);
    if (!buffer) return false;
    const uint64_t offset = mesh.indices.offset, index_bytes = mesh.index_format == IndexFormat::uint16 ? 2 : 4;
    const uint64_t indices = std::max<uint64_t>(draw.indirect.buffer ? 0 : uint64_t(mesh.first) + mesh.count, 1);
    if ((offset & (index_bytes - 1)) != 0 || !fits(offset, indices * index_bytes, buffer->length))
        return reject(bad_elements(*buffer, offset, index_bytes, indices, "indices", indices * index_bytes));
    if (command::SetIndexBuffer& set = current_.indices;
        set.buffer != buffer || set.offset != offset || set.format != mesh.index_format) {
        set = {buffer, offset, mesh.index_format};
        commands_.push(set);
    }
    return true;
}

bool PassRecorder::set_rectangles(const Draw& draw) {
    const Size size = attachments_.size();
    if (const Viewport viewport = draw.viewport.value_or(Viewport{whole(size)}); viewport != current_.viewport) {
        const auto& [region, min_depth, max_depth] = viewport;
        if (region.width == 0 || region.height == 0 || !is_inside(region, size))
            return reject(refuse(is_inside(region, size) ? ErrorCode::empty_region : ErrorCode::region_out_of_bounds,
                                 subject(), "the viewport {} must hold a pixel, and lie inside its {}x{}",
                                 describe(region), size.width, size.height));
        if (!(min_depth >= 0 && min_depth <= max_depth && max_depth <= 1))
            return reject(refuse(ErrorCode::invalid_argument, subject(),
                                 "the viewport's depths are {} to {}; keep 0 <= min <= max <= 1", min_depth,
                                 max_depth));
        current_.viewport = viewport;
        commands_.push(command::SetViewport{viewport});
    }
    if (const Region scissor = draw.scissor.value_or(whole(size)); scissor != current_.scissor) {
        if (!is_inside(scissor, size))
            return reject(refuse(ErrorCode::region_out_of_bounds, subject(), "the scissor {} leaves its {}x{}; clip it",
                                 describe(scissor), size.width, size.height));
        current_.scissor = scissor;
        commands_.push(command::SetScissor{scissor});
    }
    return true;
}

bool PassRecorder::set_references(const Draw& draw) {
    if (draw.blend_constant != current_.blend_constant) {
        for (const float value : draw.blend_constant)
            if (!(value >= 0 && value <= 1))
                return reject(refuse(ErrorCode::invalid_argument, subject(),
                                     "the blend constant holds {}; keep it from 0 to 1", value));
        current_.blend_constant = draw.blend_constant;
        commands_.push(command::SetBlendConstant{draw.blend_constant});
    }
    if (draw.stencil_reference != current_.stencil_reference) {
        current_.stencil_reference = draw.stencil_reference;
        commands_.push(command::SetStencilReference{draw.stencil_reference});
    }
    return draw.query == current_.query || set_query(draw.query);
}

bool PassRecorder::set_query(std::optional<uint32_t> query) {
    if (current_.query) commands_.push(command::EndQuery{*current_.query});
    current_.query = query;
    if (!query) return true;
    if (!occlusion_)
        return reject(refuse(ErrorCode::missing_binding, subject(), "a draw has a query; give it an `occlusion` set"));
    if (*query >= queried_.size())
        return reject(refuse(ErrorCode::bad_range, *occlusion_, "it has no query {}; its last is {}", *query,
                             queried_.size() - 1));
    if (queried_[*query])
        return reject(refuse(ErrorCode::invalid_argument, subject(),
                             "query {} has ended; put the draws that share it next to each other", *query));
    queried_[*query] = true;
    commands_.push(command::BeginQuery{*query});
    return true;
}

bool PassRecorder::draw_indirect(const Draw& draw) {
    Result<void> allowed = require(factory_.adapter(), Feature::indirect_draws, subject(), "an indirect draw");
    if (!allowed) return reject(std::move(allowed.error()));
    const BufferResource* buffer = use_buffer(draw.indirect.buffer, Usage::indirect, Access::indirect);
    if (!buffer) return false;
    const bool indexed = bool(draw.mesh.indices.buffer);
    allowed =
        check_range(*buffer, draw.indirect.offset, indexed ? sizeof(IndirectIndexedDraw) : sizeof(IndirectDraw), 4);
    if (!allowed) return reject(std::move(allowed.error()));
    commands_.push(command::DrawIndirect{buffer, draw.indirect.offset, indexed});
    return true;
}

void PassRecorder::draw(const Draw& draw) try {
    if (error_) return;
    ++draws_;
    if (const uint64_t withdrawals = registry_.withdrawals(); withdrawals != withdrawals_seen_) [[unlikely]] {
        withdrawals_seen_ = withdrawals;
        checked_.pipeline = Checked::no_id; // Setting the pipeline forgets the rest.
    }
    if (draw.pipeline.id != checked_.pipeline && !set_pipeline(draw.pipeline)) return;
    if (!set_groups(draw.groups) || !set_constants(draw)) return;
    if (!has_checked_geometry(draw) && !set_geometry(draw)) return;
    if (const bool plain = is_plain(draw); !plain || !current_.plain) {
        if (!set_rectangles(draw) || !set_references(draw)) return;
        current_.plain = plain;
    }

    const Mesh& mesh = draw.mesh;
    const bool indexed = bool(mesh.indices.buffer);
    if (draw.indirect.buffer)
        draw_indirect(draw);
    else if (mesh.count != 0 && draw.instances != 0)
        commands_.push(command::Draw{mesh.count, mesh.first, draw.instances, draw.first_instance,
                                     indexed ? mesh.base_vertex : 0, indexed});
} catch (const std::bad_alloc&) {
    reject_for_memory();
}

Result<void> PassRecorder::submit() {
    if (error_ && draws_ == 0) return *error_;
    if (error_)
        return fail(error_->code, "In draw {} of {}: {}", draws_ - 1, label_.empty() ? "a pass" : describe(subject()),
                    error_->message);
    VERSO_TRY(scheduler_.make_room_for_work(0));
    VERSO_TRY(scheduler_.begin_work());
    for (const Fit& fit : fits_) encoder_.use(*fit.bindings);
    command::BeginPass begin = attachments_.open(encoder_);
    for (const Held& held : held_)
        if (held.access != Access::none) encoder_.use(static_cast<BufferResource&>(*held.resource), held.access);
    VERSO_TRY(encoder_.check(subject()));

    encoder_.commit();
    for_each_run(queried_, 0, queried_.size(), [&](uint32_t first, uint32_t count) {
        encoder_.push(command::ResetQueries{occlusion_.get(), first, count});
        std::fill_n(occlusion_->written.begin() + first, count, true);
    });
    if (constants_used_ != 0) encoder_.push(command::LoadConstants{encoder_.take(constants_, constants_end_)});
    begin.occlusion = occlusion_.get();
    if (!label_.empty())
        begin.label = reinterpret_cast<const char*>(
            encoder_.keep(std::as_bytes(std::span(label_.c_str(), label_.size() + 1))).data());
    set_query(std::nullopt);
    encoder_.push(begin);
    encoder_.take(commands_);
    encoder_.push(command::EndPass{});
    attachments_.close(encoder_);
    scheduler_.end_work();
    return {};
}

} // namespace verso::core
