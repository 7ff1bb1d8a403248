#include "jit/jit.h"

#include "base/fail.h"
#include "bundle/shader_code.h"

#include <algorithm>

namespace verso::jit {

Routine::Routine(Source source) : source_(std::move(source)) {
    Program program = program_of(source_);
    interface_ = interface_of(program);
    if (interface_.images.empty()) variants_.emplace("", compile(std::move(program), source_.instruction_set));
}

const MachineCode* Routine::compiled_variant(std::string_view key) const {
    if (interface_.images.empty()) return &variants_.begin()->second;
    const std::lock_guard lock(mutex_);
    const auto found = variants_.find(key);
    return found == variants_.end() ? nullptr : &found->second;
}

const MachineCode& Routine::variant(std::string_view key, const ImageWriter& image_writer) const {
    if (const MachineCode* found = compiled_variant(key)) return *found;
    MachineCode code = compile(program_of(source_, image_writer), source_.instruction_set);
    const std::lock_guard lock(mutex_);
    return variants_.emplace(key, std::move(code)).first->second; // Or another thread's, if that was faster.
}

Result<std::shared_ptr<const Routine>> Jit::request(const Shader& shader,
                                                    std::span<const Specialization> specialization,
                                                    ComponentMask wanted_outputs, std::optional<uint32_t> debug_id) {
    // A pipeline gives both of its stages the same values. Leaving out the other's lets more routines be shared.
    Source source{shader, {}, wanted_outputs, instruction_set_, debug_id};
    const std::vector<ShaderConstant>& own = shader.code().reflection.specialization;
    for (const Specialization& value : specialization)
        if (std::ranges::count(own, value.id, &ShaderConstant::id) != 0) source.specialization[value.id] = value.bits;

    // The routine keeps its shader, so no other can come to have that address.
    const Key key{&shader.code(), wanted_outputs, source.specialization, debug_id};
    if (std::shared_ptr<const Routine> found = find(key)) return found;
    try {
        return share(key, std::make_shared<const Routine>(std::move(source)));
    } catch (const Exception& refusal) {
        return fail(refusal.code(), "Shader '{}' cannot run in software: {}.", shader.name(), refusal.what());
    } catch (const std::bad_alloc&) {
        return fail(ErrorCode::out_of_memory, "There is not enough memory to compile shader '{}'.", shader.name());
    }
}

std::shared_ptr<const Routine> Jit::find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = routines_.find(key);
    return found == routines_.end() ? nullptr : found->second.lock();
}

std::shared_ptr<const Routine> Jit::share(const Key& key, std::shared_ptr<const Routine> routine) {
    const std::lock_guard lock(mutex_);
    if (routines_.size() >= sweep_at_) {
        std::erase_if(routines_, [](const auto& entry) { return entry.second.expired(); });
        sweep_at_ = 2 * routines_.size() + 1;
    }
    std::weak_ptr<const Routine>& entry = routines_[key];
    if (std::shared_ptr<const Routine> earlier = entry.lock()) return earlier;
    entry = routine;
    return routine;
}

} // namespace verso::jit
