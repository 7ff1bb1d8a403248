#include "spirv/index_clamp.h"

#include <map>

namespace verso::spirv {
namespace {

using namespace editing;

class Clamper {
public:
    explicit Clamper(Editor& module) : module_(module) {}

    void visit(Editor::Place place) {
        Words& operands = place->operands;
        switch (place->op) {
        case spv::OpAccessChain:
        case spv::OpInBoundsAccessChain: return clamp_chain(place);
        case spv::OpVectorExtractDynamic: return clamp(operands[1], module_[module_[operands[0]].type][1], place);
        case spv::OpVectorInsertDynamic: return clamp(operands[2], module_[place->type][1], place);
        default: return;
        }
    }

private:
    void clamp_chain(Editor::Place chain) {
        const Instruction* type = &module_[module_.pointee(chain->operands[0])];
        for (Id& index : std::span(chain->operands).subspan(1)) {
            const Instruction& composite = *type;
            if (composite.op == spv::OpTypeArray) clamp_to_array(index, module_[composite[1]], chain);
            if (composite.op == spv::OpTypeVector || composite.op == spv::OpTypeMatrix)
                clamp(index, composite[1], chain);
            type = &module_[composite[composite.op == spv::OpTypeStruct ? module_[index][0] : 0]];
        }
    }

    void clamp_to_array(Id& index, const Instruction& length, Editor::Place user) {
        if (length.op == spv::OpConstant) return clamp(index, length[0], user);
        const Id type = module_[index].type;
        clamp_to_last(index, module_.emit_before(user, spv::OpISub, type, {length.id, constant(type, 1)}), user);
    }

    void clamp(Id& index, uint32_t length, Editor::Place user) {
        const Instruction& given = module_[index];
        if (given.op == spv::OpConstant && given[0] < length) return;
        clamp_to_last(index, constant(given.type, length - 1), user);
    }

    void clamp_to_last(Id& index, Id last, Editor::Place user) {
        if (!boolean_) boolean_ = module_.declare(spv::OpTypeBool, 0, {});
        const Id is_before_last = module_.emit_before(user, spv::OpULessThan, boolean_, {index, last});
        index = module_.emit_before(user, spv::OpSelect, module_[index].type, {is_before_last, index, last});
    }

    Id constant(Id type, uint32_t value) {
        Id& id = constants_[{type, value}];
        if (!id) id = module_.declare(spv::OpConstant, type, {value});
        return id;
    }

    Editor& module_;
    // Finding a declaration takes a search of them all.
    Id boolean_ = 0;
    std::map<std::pair<Id, uint32_t>, Id> constants_; ///< By type and value.
};

} // namespace

void clamp_indices(Editor& module) {
    Clamper clamper(module);
    for (auto place = module.code.begin(); place != module.code.end(); ++place) clamper.visit(place);
}

} // namespace verso::spirv
