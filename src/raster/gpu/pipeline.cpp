#include "raster/gpu/pipeline.h"

#include "raster/sampling/bound_kinds.h"

namespace verso::raster::gpu {
namespace {

Method method_for(const PipelineState& pipeline) {
    // A centroid follows its triangle's coverage at the time of drawing, hidden later or not.
    if (!pipeline.hides || !pipeline.writes_depth || pipeline.tests_stencil || pipeline.shader_writes_storage ||
        pipeline.has_centroid || pipeline.test_time(false) != TestTime::early)
        return Method::in_order;
    switch (pipeline.fixed.depth.compare) {
    case Compare::less:
    case Compare::less_equal: return Method::least_depth;
    case Compare::greater:
    case Compare::greater_equal: return Method::greatest_depth;
    default: return Method::in_order;
    }
}

jit::Source source_of(const Shader& shader, std::span<const Specialization> specialization, jit::ComponentMask wanted) {
    jit::Source source{shader, {}, wanted};
    for (const Specialization& constant : specialization) source.specialization[constant.id] = constant.bits;
    return source;
}

} // namespace

void ArgumentUse::add(const Shader& shader) {
    const bundle::Reflection& reflection = shader.code().reflection;
    if (reflection.constants_bytes != 0)
        constants_bytes = std::max(constants_bytes, bundle::readable_constants(reflection.constants_bytes));
    for (const bundle::BindingUse& use : reflection.bindings)
        slots.at(use.set) = std::max(slots.at(use.set), use.slot + 1);
}

InspectedShader::InspectedShader(const Shader& shader, std::span<const Specialization> specialization,
                                 jit::ComponentMask wanted_outputs)
    : source(source_of(shader, specialization, wanted_outputs)), inspection(jit::ptx::inspect(source)) {}

void InspectedShader::add_to_key(std::string& key, const DescriptorSets& sets) const {
    key += BoundKinds(inspection.interface.images, sets).key();
}

Pipeline::Pipeline(const PipelineSource& source, const Card& card) {
    plan(source, [&](const Shader& shader, jit::ComponentMask wanted) {
        argument_use.add(shader);
        std::optional<InspectedShader>& inspected = shader.code().stage == Stage::vertex ? vertex_ : fragment_;
        return inspected.emplace(shader, source.specialization, wanted).inspection.interface;
    });
    if (!shades_fragments) fragment_.reset();
    method_ = method_for(*this);
    if (!vertex_->has_images() && !(fragment_ && fragment_->has_images())) module(method_, {}).load(card);
}

Module& Pipeline::module(Method method, const DescriptorSets& sets) const {
    static constexpr std::array ordered{"bound_primitives", "draw_in_order"};
    static constexpr std::array opaque{"find_nearest", "shade_nearest", "list_nearest"};
    std::string key(1, char(method));
    vertex_->add_to_key(key, sets);
    if (fragment_) fragment_->add_to_key(key, sets);
    if (const auto found = variants_.find(key); found != variants_.end()) return found->second;

    const auto names = method == Method::in_order ? std::span<const char* const>(ordered) : opaque;
    std::optional<BoundShader> fragment;
    if (fragment_) fragment.emplace(BoundShader{fragment_->source, fragment_->inspection, sets});
    std::string ptx = link(names, *this, {vertex_->source, vertex_->inspection, sets}, fragment ? &*fragment : nullptr);
    return variants_.try_emplace(key, std::move(ptx), names).first->second;
}

ComputePipeline::ComputePipeline(const Shader& shader, std::span<const Specialization> specialization, const Card& card)
    : shader_(shader, specialization, 0) {
    argument_use.add(shader);
    if (!shader_.has_images()) module({}).load(card);
}

Module& ComputePipeline::module(const DescriptorSets& sets) const {
    static constexpr std::array names{"run_workgroup"};
    std::string key;
    shader_.add_to_key(key, sets);
    if (const auto found = variants_.find(key); found != variants_.end()) return found->second;
    return variants_.try_emplace(key, link(names[0], {shader_.source, shader_.inspection, sets}), names).first->second;
}

} // namespace verso::raster::gpu
