// Each 16-bit value becomes the low half of a 32-bit unsigned integer.
#include "compiler/half_conversions.h"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace verso::compiler {
namespace {

Id import_glsl_functions(Module& module) {
    constexpr std::string_view name = "GLSL.std.450";
    for (const Instruction& import : module.preamble)
        if (import.op == spv::OpExtInstImport && import.text(0) == name) return import.id;
    Words text(name.size() / sizeof(uint32_t) + 1);
    std::memcpy(text.data(), name.data(), name.size());
    const Id id = module.add_global(spv::OpExtInstImport, 0, text);
    module.preamble.splice(std::ranges::find(module.preamble, spv::OpMemoryModel, &Instruction::op), module.globals,
                           std::prev(module.globals.end()));
    return id;
}

class Replacer {
public:
    explicit Replacer(Module& module) : module_(module) {}

    void run() {
        if (!find_conversions()) return;
        functions_ = import_glsl_functions(module_);
        uint_ = module_.uint_type();
        float_ = module_.declare(spv::OpTypeFloat, 0, {32});
        for (const Module::Place conversion : conversions_) replace(conversion);
        module_.globals.remove_if([&](const Instruction& type) { return narrow_types_.contains(type.id); });
    }

private:
    const Instruction& scalar_of(Id type) const {
        return module_[type].op == spv::OpTypeVector ? module_[module_[type][0]] : module_[type];
    }

    /// Whether there are some, and they account for every use of a 16-bit type or value.
    bool find_conversions() {
        int64_t other_uses = 0;
        for (const Instruction& type : module_.globals) {
            const bool is_scalar = (type.op == spv::OpTypeInt || type.op == spv::OpTypeFloat) && type[0] == 16;
            const bool is_vector = type.op == spv::OpTypeVector && narrow_types_.contains(type[0]);
            if (!is_scalar && !is_vector) continue;
            narrow_types_.insert(type.id);
            other_uses += int64_t(module_.count_uses(type.id)) - is_vector;
        }
        for (auto at = module_.code.begin(); at != module_.code.end(); ++at) {
            if (at->op != spv::OpFConvert && at->op != spv::OpUConvert && at->op != spv::OpBitcast) continue;
            const Id source_type = module_[(*at)[0]].type;
            const bool from_narrow = narrow_types_.contains(source_type), to_narrow = narrow_types_.contains(at->type);
            if (!from_narrow && !to_narrow) continue;
            const Instruction& other = scalar_of(from_narrow ? at->type : source_type);
            if (other.op == spv::OpTypePointer || other[0] != (at->op == spv::OpBitcast ? 16 : 32)) return false;
            conversions_.push_back(at);
            other_uses += (to_narrow ? int64_t(module_.count_uses(at->id)) - 1 : 0) - from_narrow;
        }
        return !conversions_.empty() && other_uses == 0;
    }

    /// One component, as `conversion` would change it.
    Id convert(Module::Place conversion, Id value) {
        const auto emit = [&](spv::Op op, Id type, Words operands) {
            return module_.emit_before(conversion, op, type, std::move(operands));
        };
        if (conversion->op != spv::OpFConvert)
            return emit(spv::OpBitwiseAnd, uint_, {value, module_.uint_constant(0xffff)});
        const Id pair_type = module_.declare(spv::OpTypeVector, 0, {float_, 2});
        if (narrow_types_.contains(conversion->type)) {
            const Id pair =
                emit(spv::OpCompositeConstruct, pair_type, {value, module_.declare(spv::OpConstant, float_, {0})});
            return emit(spv::OpExtInst, uint_, {functions_, GLSLstd450PackHalf2x16, pair});
        }
        const Id pair = emit(spv::OpExtInst, pair_type, {functions_, GLSLstd450UnpackHalf2x16, value});
        return emit(spv::OpCompositeExtract, float_, {pair, 0});
    }

    /// Its source has been replaced already, since a value comes before its uses.
    void replace(Module::Place conversion) {
        const Id source = (*conversion)[0], part_type = scalar_of(module_[source].type).id;
        const Instruction& type = module_[conversion->type];
        const bool is_vector = type.op == spv::OpTypeVector;
        Words parts;
        for (uint32_t index = 0; index < (is_vector ? type[1] : 1); ++index) {
            const Id part = is_vector
                                ? module_.emit_before(conversion, spv::OpCompositeExtract, part_type, {source, index})
                                : source;
            parts.push_back(convert(conversion, part));
        }
        if (narrow_types_.contains(type.id))
            conversion->type = is_vector ? module_.declare(spv::OpTypeVector, 0, {uint_, type[1]}) : uint_;
        conversion->op = is_vector ? spv::OpCompositeConstruct : spv::OpCopyObject;
        conversion->operands = parts;
    }

    Module& module_;
    std::set<Id> narrow_types_;
    std::vector<Module::Place> conversions_;
    Id functions_ = 0, uint_ = 0, float_ = 0;
};

} // namespace

void replace_half_conversions(Module& module) { Replacer(module).run(); }

} // namespace verso::compiler
