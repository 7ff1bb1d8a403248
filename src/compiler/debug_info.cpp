#include "compiler/debug_info.h"

#include "compiler/interface.h"

#include <algorithm>
#include <map>

namespace verso::compiler {
namespace {

class PrintWriter {
public:
    explicit PrintWriter(Module& module) : module_(module) {}

    /// The call becomes the last of its stores.
    bundle::Print rewrite(Module::Place call, uint32_t index) {
        call_ = call;
        bundle::Print print{module_[(*call)[2]].text(0)};
        for (const Id argument : std::span(call->operands).subspan(3)) {
            const Instruction& type = module_[module_[argument].type];
            if (type.op != spv::OpTypeVector) store_scalar(argument, print);
            for (uint32_t part = 0; type.op == spv::OpTypeVector && part < type[1]; ++part)
                store_scalar(emit(spv::OpCompositeExtract, type[0], {argument, part}), print);
        }
        *call = store(bundle::print_index_member, module_.uint_constant(index));
        return print;
    }

    Id variable() const { return variable_; }

private:
    Id emit(spv::Op op, Id type, Words operands) { return module_.emit_before(call_, op, type, std::move(operands)); }

    Instruction store(uint32_t member, Id word) {
        const Id pointer = emit(spv::OpAccessChain, pointer_type_, {variable_, module_.uint_constant(member)});
        return {spv::OpStore, 0, 0, {pointer, word}, call_->file, call_->line};
    }

    /// No format can show a matrix, an array or a struct, so those are left out.
    void store_scalar(Id value, bundle::Print& print) {
        const Id type = module_[value].type;
        const spv::Op op = module_[type].op;
        if (op != spv::OpTypeBool && ((op != spv::OpTypeInt && op != spv::OpTypeFloat) || module_[type][0] != 32))
            return;
        print.scalars.push_back(scalar_type_of(module_, type));
        if (op == spv::OpTypeBool)
            value = emit(spv::OpSelect, uint_, {value, module_.uint_constant(1), module_.uint_constant(0)});
        else if (type != uint_)
            value = emit(spv::OpBitcast, uint_, {value});
        module_.code.insert(call_, store(bundle::print_scalar_member, value));
    }

    Module& module_;
    Id uint_ = module_.uint_type();
    Id variable_ =
        module_.add_variable(spv::StorageClassPrivate, module_.add_global(spv::OpTypeStruct, 0, {uint_, uint_}));
    Id pointer_type_ = module_.declare(spv::OpTypePointer, 0, {spv::StorageClassPrivate, uint_});
    Module::Place call_;
};

} // namespace

Id lower_prints(Module& module, bundle::DebugInfo& debug) {
    const auto imports_prints = [](const Instruction& import) {
        return import.op == spv::OpExtInstImport && import.text(0) == print_instructions;
    };
    std::optional<PrintWriter> writer;
    for (auto place = module.code.begin(); place != module.code.end(); ++place) {
        if (place->op != spv::OpExtInst || !imports_prints(module[(*place)[0]])) continue;
        if (place->operands.size() < 3 || module[(*place)[2]].op != spv::OpString) {
            *place = {spv::OpNop};
            continue;
        }
        if (!writer) writer.emplace(module);
        debug.prints.push_back(writer->rewrite(place, uint32_t(debug.prints.size())));
    }
    module.preamble.remove_if(imports_prints);
    return writer ? writer->variable() : 0;
}

void make_prints_last(Module& module, Id variable) {
    const Id block = module.pointee(variable);
    module.decorate(block, spv::DecorationBlock);
    for (const uint32_t member : {bundle::print_scalar_member, bundle::print_index_member})
        module.decorate({block, member}, spv::DecorationOffset, {4 * member});
    module.move_variable(variable, spv::StorageClassStorageBuffer);
    module.decorate(variable, spv::DecorationDescriptorSet, {bundle::print_set});
    module.decorate(variable, spv::DecorationBinding, {0});
}

void remove_prints(Module& module) {
    module.code.remove_if([&](const Instruction& store) {
        return store.op == spv::OpStore &&
               module.decoration(module.origin(store[0]), spv::DecorationDescriptorSet) == bundle::print_set;
    });
}

void take_out_lines(Module& module, bundle::DebugInfo& debug) {
    std::map<Id, uint32_t> files;
    for (Instruction& instruction : module.code) {
        bundle::LineRun run{1, 0, std::exchange(instruction.line, 0)};
        if (run.line != 0) {
            const auto [entry, is_new] = files.try_emplace(instruction.file, uint32_t(files.size()));
            const std::string_view path = module[instruction.file].text(0);
            if (is_new) debug.files.emplace_back(path.substr(path.find_last_of("/\\") + 1));
            run.file = entry->second;
        }
        if (!debug.lines.empty() && debug.lines.back().file == run.file && debug.lines.back().line == run.line)
            ++debug.lines.back().instructions;
        else
            debug.lines.push_back(run);
    }
    module.preamble.remove_if([](const Instruction& text) { return text.op == spv::OpString; });
}

} // namespace verso::compiler
