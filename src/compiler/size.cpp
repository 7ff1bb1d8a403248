#include "compiler/size.h"

#include "base/fail.h"

#include <algorithm>

namespace verso::compiler {
namespace {

constexpr uint64_t max_instructions = 1 << 19, max_blocks = 1 << 14;
constexpr uint64_t max_copied_elements = 4096; // The optimizer takes quadratic time over a copy.

/// Doubles, since these can pass any integer.
struct Size {
    double instructions = 0, blocks = 0, elements = 0;

    void operator+=(const Size& more) {
        instructions += more.instructions;
        blocks += more.blocks;
        elements += more.elements;
    }
};

bool copies(spv::Op op) { return op == spv::OpLoad || op == spv::OpCopyLogical || op == spv::OpSelect; }

class Measurer {
public:
    explicit Measurer(const Module& module) {
        for (const Instruction& global : module.globals) note_global(global);
        Function* function = nullptr;
        for (const Instruction& instruction : module.code) {
            if (instruction.op == spv::OpFunction) function = &functions_[instruction.id];
            if (instruction.op == spv::OpFunctionCall) function->callees.push_back(instruction[0]);
            function->size += {1, double(instruction.op == spv::OpLabel), elements_made_by(instruction)};
            if (copies(instruction.op)) largest_copy = std::max(largest_copy, elements_[instruction.type]);
            written_ += {1, double(instruction.op == spv::OpLabel)};
        }
    }

    /// Of the largest function once inlined, or of them all as they are written.
    Size largest() {
        Size most = written_;
        // Each function that `inlined` recurses into has an instruction, so this bounds its depth.
        if (written_.instructions > max_instructions) return most;
        for (auto& [id, function] : functions_) {
            const Size size = inlined(function);
            most = {std::max(most.instructions, size.instructions), std::max(most.blocks, size.blocks),
                    std::max(most.elements, size.elements)};
        }
        most.elements += global_elements_;
        return most;
    }

    double largest_copy = 0; ///< In elements.

private:
    struct Function {
        Size size;
        std::vector<Id> callees; ///< Those that `size` does not count yet.
    };

    void note_global(const Instruction& global) {
        switch (global.op) {
        case spv::OpConstant:
        case spv::OpSpecConstant: values_[global.id] = global[0]; break;
        case spv::OpTypeArray: elements_[global.id] = values_[global[1]] * std::max(elements_[global[0]], 1.0); break;
        case spv::OpTypeStruct:
            for (const Id member : global.operands) elements_[global.id] += std::max(elements_[member], 1.0);
            break;
        case spv::OpConstantNull: global_elements_ += elements_[global.type]; break; // It will be spelled out.
        case spv::OpTypePointer: pointees_[global.id] = global[1]; break;
        case spv::OpVariable:
            if (global[0] == spv::StorageClassPrivate || global[0] == spv::StorageClassWorkgroup)
                global_elements_ += elements_made_by(global);
            break;
        default: break;
        }
    }

    double elements_made_by(const Instruction& instruction) {
        if (instruction.op == spv::OpVariable) return elements_[pointees_[instruction.type]];
        return copies(instruction.op) ? elements_[instruction.type] : 0;
    }

    Size inlined(Function& function) {
        for (const Id callee : std::exchange(function.callees, {}))
            if (const auto found = functions_.find(callee); found != functions_.end())
                function.size += inlined(found->second);
        return function.size;
    }

    std::unordered_map<Id, double> values_, elements_;
    std::unordered_map<Id, Id> pointees_;
    std::unordered_map<Id, Function> functions_;
    Size written_;
    double global_elements_ = 0;
};

} // namespace

Result<void> check_bytes(uint64_t bytes, uint64_t limit, std::string_view path) {
    if (bytes <= limit) return {};
    return fail(ErrorCode::limit_exceeded, "{} has {} bytes, past the limit of {} MiB. Keep large data in a buffer.",
                path, bytes, limit >> 20);
}

Result<void> check_size(const Module& module, std::string_view path) {
    Measurer measurer(module);
    const Size size = measurer.largest();
    const auto within = [&](double count, uint64_t limit, const char* what, const char* advice) -> Result<void> {
        if (count <= double(limit)) return {};
        return fail(ErrorCode::limit_exceeded, "{} has {:.9g} {}, past the limit of {}. {}.", path, count, what, limit,
                    advice);
    };
    constexpr const char* use_loops = "Call large functions from loops, or split the shader";
    constexpr const char* use_buffers = "Keep large data in a buffer, and index it there";
    VERSO_TRY(within(size.instructions, max_instructions, "instructions once its calls are inlined", use_loops));
    VERSO_TRY(within(size.blocks, max_blocks, "basic blocks once its calls are inlined", use_loops));
    VERSO_TRY(within(size.elements, max_elements, "elements in the arrays and structs that it declares or copies",
                     use_buffers));
    return within(measurer.largest_copy, max_copied_elements, "elements in a value that it copies whole", use_buffers);
}

} // namespace verso::compiler
