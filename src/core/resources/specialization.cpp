#include "core/resources/specialization.h"

#include "bundle/limits.h"

#include <algorithm>
#include <map>

namespace verso::core {
namespace {

using bundle::SizedArray;

constexpr uint32_t max_invocation_array_bytes = 4 << 20;

uint32_t at_least_one(uint32_t size) { return uint32_t(std::max(int32_t(size), 1)); }

Result<void> check_ids(const PipelineResource& pipeline, std::span<Shader* const> shaders) {
    const std::vector<Specialization>& values = pipeline.desc.specialization;
    for (const Specialization& value : values) {
        const auto declares = [&](const Shader* shader) {
            return *shader &&
                   std::ranges::count(shader->code().reflection.specialization, value.id, &ShaderConstant::id) != 0;
        };
        if (std::ranges::none_of(shaders, declares))
            return refuse(ErrorCode::layout_mismatch, pipeline, "its shaders have no constant_id {}; leave it out",
                          value.id);
        if (std::ranges::count(values, value.id, &Specialization::id) > 1)
            return refuse(ErrorCode::invalid_argument, pipeline, "constant_id {} is given twice; keep one", value.id);
    }
    return {};
}

/// The shader's steps, with the caller's constants in place of the defaults. A Boolean is 0 or 1.
std::vector<bundle::SizeStep> steps_for(const PipelineResource& pipeline, const bundle::Reflection& reflection) {
    std::map<uint32_t, uint32_t> given;
    for (const Specialization& value : pipeline.desc.specialization) given[value.id] = value.bits;
    for (const ShaderConstant& constant : reflection.specialization)
        if (constant.type == ScalarType::boolean && given.contains(constant.id))
            given[constant.id] = given[constant.id] != 0;
    std::vector<bundle::SizeStep> steps = reflection.sizing.steps;
    for (auto& [op, operands] : steps)
        if (op == bundle::IntegerOp::constant && given.contains(operands[0])) operands[1] = given[operands[0]];
    return steps;
}

Result<void> resize(const Subject& subject, bundle::ShaderCode& code, const SizedArray& array,
                    std::span<const uint32_t> defaults, std::span<const uint32_t> values) {
    for (const uint32_t step : array.lengths)
        if (int32_t(values[step]) < 1)
            return refuse(ErrorCode::invalid_argument, subject,
                          "its specialization gives `{}` in {} a length of {}; make it at least 1", array.name,
                          code.name, int32_t(values[step]));
    const uint32_t bytes = array.bytes(values);
    bundle::Reflection& reflection = code.reflection;
    switch (array.home) {
    case SizedArray::Home::invocation:
        if (bytes <= max_invocation_array_bytes) break;
        return refuse(ErrorCode::limit_exceeded, subject,
                      "its specialization takes `{}` in {} past the limit of {} MiB; keep it in a buffer", array.name,
                      code.name, max_invocation_array_bytes >> 20);
    case SizedArray::Home::workgroup: {
        const uint64_t others = reflection.shared_memory_bytes - bundle::shared_bytes_for(array.bytes(defaults));
        // Once it is past all bounds it stays there, for the device's limit to refuse.
        if (reflection.shared_memory_bytes != UINT32_MAX)
            reflection.shared_memory_bytes =
                uint32_t(std::min<uint64_t>(others + bundle::shared_bytes_for(bytes), UINT32_MAX));
        break;
    }
    case SizedArray::Home::buffer:
        for (bundle::NamedBinding& binding : reflection.bindings)
            if (binding.set == array.set && binding.slot == array.slot) binding.min_bytes = bytes;
        break;
    }
    return {};
}

Result<Shader> with_sizes(PipelineResource& pipeline, const bundle::ShaderCode& original) {
    const bundle::Sizing& sizing = original.reflection.sizing;
    const std::vector<uint32_t> values = bundle::run_steps(steps_for(pipeline, original.reflection));
    std::vector<uint32_t> defaults = bundle::run_steps(sizing.steps);
    for (uint32_t& size : defaults) size = at_least_one(size); // As the compiler counted the shared memory.
    auto code = std::make_shared<bundle::ShaderCode>(original);
    for (const SizedArray& array : sizing.arrays) VERSO_TRY(resize(pipeline, *code, array, defaults, values));
    for (size_t axis = 0; axis < sizing.workgroup.size(); ++axis) {
        const uint32_t side = code->reflection.workgroup_size.at(axis) = values[sizing.workgroup[axis]];
        if (side == 0)
            return refuse(ErrorCode::invalid_argument, pipeline,
                          "its specialization gives {} a local_size_{} of 0; make it at least 1", code->name,
                          "xyz"[axis]);
    }
    for (const uint32_t step : sizing.sizes) {
        const uint32_t id = bundle::size_id(code->stage, step);
        code->reflection.specialization.push_back({.id = id, .type = ScalarType::unsigned_integer});
        // Only the type of an array that nothing uses can still have no elements here.
        pipeline.desc.specialization.emplace_back(id, at_least_one(values[step]));
    }
    return Shader(std::move(code));
}

} // namespace

Result<void> specialize(PipelineResource& pipeline) {
    const std::array shaders{&pipeline.desc.vertex, &pipeline.desc.fragment, &pipeline.compute};
    VERSO_TRY(check_ids(pipeline, shaders));
    for (Shader* shader : shaders) {
        if (!*shader || shader->code().reflection.sizing.steps.empty()) continue;
        VERSO_TRY_ASSIGN(*shader, with_sizes(pipeline, shader->code()));
    }
    return {};
}

} // namespace verso::core
