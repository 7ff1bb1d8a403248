#include "compiler/wgsl/entry_point.h"

#include "bundle/wgsl_interface.h"

#include <algorithm>

namespace verso::compiler::wgsl {
namespace {

struct BuiltInInput {
    spv::BuiltIn built_in;
    const char *name, *type;
};

constexpr BuiltInInput built_in_inputs[] = {
    {spv::BuiltInVertexIndex, "vertex_index", "u32"},
    {spv::BuiltInInstanceIndex, "instance_index", "u32"},
    {spv::BuiltInFragCoord, "position", "vec4f"},
    {spv::BuiltInFrontFacing, "front_facing", "bool"},
    {spv::BuiltInPrimitiveId, "primitive_index", "u32"},
    {spv::BuiltInNumWorkgroups, "num_workgroups", "vec3u"},
    {spv::BuiltInWorkgroupId, "workgroup_id", "vec3u"},
    {spv::BuiltInLocalInvocationId, "local_invocation_id", "vec3u"},
    {spv::BuiltInGlobalInvocationId, "global_invocation_id", "vec3u"},
    {spv::BuiltInLocalInvocationIndex, "local_invocation_index", "u32"},
};

class Interface {
public:
    Interface(Program& program, const Memory& memory, Stage stage)
        : program_(program), module_(program.module), memory_(memory), stage_(stage) {}

    EntryPoint begin() {
        for (const spirv::Variable& variable : module_.variables) declare_local(variable);
        add_built_in_outputs();
        for (const bundle::Variable& output : program_.reflection.outputs) add_output(output);

        const std::string signature = fmt::format("{} fn main({})", stage_attributes(), joined(parameters_));
        if (members_.empty()) return {signature, "return;"};
        program_.declare(fmt::format("struct Outputs {{ {} }}", joined(members_)));
        return {signature + " -> Outputs", "return " + call("Outputs", results_) + ";"};
    }

private:
    std::string stage_attributes() const {
        if (stage_ != Stage::compute) return stage_ == Stage::vertex ? "@vertex" : "@fragment";
        for (const auto& [id, constant] : module_.constants) {
            if (!constant.specializable || module_.decorations(id).built_in != spv::BuiltInWorkgroupSize) continue;
            Texts sides;
            for (const Id side : constant.definition.operands) sides.push_back(program_.size(side));
            return "@compute " + call("@workgroup_size", sides);
        }
        const auto [x, y, z] = module_.workgroup_size;
        return fmt::format("@compute @workgroup_size({}, {}, {})", x, y, z);
    }

    /// With one function, private variables can be local too. WGSL tracks the uniformity of locals alone.
    void declare_local(const spirv::Variable& variable) {
        using namespace spv;
        const std::array locals{StorageClassInput, StorageClassOutput, StorageClassPrivate, StorageClassFunction};
        if (std::ranges::count(locals, variable.storage) == 0 || memory_.variable_of(variable.id).id != variable.id)
            return;
        const Id initializer = memory_.initializer_of(variable);
        const std::string type = program_.type(variable.type);
        const std::string initial =
            initializer ? program_.value(initializer)
                        : call(type, {variable.storage == StorageClassInput ? add_input(variable) : ""});
        program_.line(fmt::format("var {} = {};", Memory::name_of(variable.id), initial));
    }

    /// Returns the parameter's name, or nothing for an input that is never read.
    std::string add_input(const spirv::Variable& variable) {
        const spirv::Decorations& decorations = module_.decorations(variable.id);
        std::string name = fmt::format("input{}", variable.id);
        if (decorations.built_in) {
            const auto* row = std::ranges::find(built_in_inputs, *decorations.built_in, &BuiltInInput::built_in);
            if (row == std::end(built_in_inputs)) refuse("this built-in variable");
            parameters_.push_back(fmt::format("@builtin({}) {}: {}", row->name, name, row->type));
            return name;
        }
        const auto& inputs = program_.reflection.inputs;
        const auto input = std::ranges::find(inputs, decorations.location.value_or(~0u), &bundle::Variable::location);
        if (input == inputs.end()) return {};
        const std::string attributes = stage_ == Stage::fragment ? bundle::wgsl::varying_attributes(*input)
                                                                 : fmt::format("@location({})", input->location);
        parameters_.push_back(fmt::format("{} {}: {}", attributes, name, program_.type(variable.type)));
        return name;
    }

    const spirv::Variable* find_output(const auto& matches) const {
        for (const spirv::Variable& variable : module_.variables)
            if (variable.storage == spv::StorageClassOutput && matches(module_.decorations(variable.id)))
                return &variable;
        return nullptr;
    }

    void add_member(const std::string& attributes, const std::string& type, const std::string& value) {
        members_.push_back(fmt::format("{} output{}: {}", attributes, members_.size(), type));
        results_.push_back(value);
    }

    void add_built_in_outputs() {
        auto built_in = [&](spv::BuiltIn which) {
            return find_output([&](const spirv::Decorations& decorations) { return decorations.built_in == which; });
        };
        if (stage_ == Stage::vertex) {
            const spirv::Variable* position = built_in(spv::BuiltInPosition);
            const bool invariant = position && module_.decorations(position->id).invariant;
            add_member(invariant ? "@builtin(position) @invariant" : "@builtin(position)", "vec4f",
                       position ? Memory::name_of(position->id) : "vec4f()");
        }
        if (const spirv::Variable* distances = built_in(spv::BuiltInClipDistance))
            add_member("@builtin(clip_distances)", program_.type(distances->type), Memory::name_of(distances->id));
        if (const spirv::Variable* depth = built_in(spv::BuiltInFragDepth))
            add_member("@builtin(frag_depth)", "f32", Memory::name_of(depth->id));
    }

    void add_output(const bundle::Variable& output) {
        const spirv::Variable* variable =
            find_output([&](const spirv::Decorations& decorations) { return decorations.location == output.location; });
        const std::string type = numeric_type(output.type, output.components);
        const std::string value = variable ? Memory::name_of(variable->id) : call(type, {});
        if (stage_ == Stage::vertex) return add_member(bundle::wgsl::varying_attributes(output), type, value);

        // WebGPU refuses a color with fewer channels than its target has.
        Texts channels{value};
        for (uint32_t channel = output.components; channel < 4; ++channel)
            channels.emplace_back(channel < 3 ? "0" : "1");
        const std::string color = numeric_type(output.type, 4);
        add_member(fmt::format("@location({})", output.location), color, call(color, channels));
    }

    Program& program_;
    const spirv::Module& module_;
    const Memory& memory_;
    Stage stage_;
    Texts parameters_, members_, results_;
};

} // namespace

EntryPoint begin_entry_point(Program& program, const Memory& memory, Stage stage) {
    return Interface(program, memory, stage).begin();
}

} // namespace verso::compiler::wgsl
