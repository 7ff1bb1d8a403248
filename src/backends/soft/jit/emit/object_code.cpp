#include "backends/soft/jit/emit/object_code.h"

#include "spirv/refuse.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <memory>
#include <mutex>

namespace verso::soft::jit {
namespace {

struct Target {
    const char *triple, *processor, *features;
};

// Generic processors, so that cached code depends on nothing but the instruction set.
Target target_of(InstructionSet set) {
    constexpr const char* x86 = "x86_64-unknown-linux-gnu";
    switch (set) {
    case InstructionSet::sse4: return {x86, "x86-64-v2", ""};
    case InstructionSet::avx2: return {x86, "x86-64-v3", "+fast-gather"};
    case InstructionSet::avx512: return {x86, "x86-64-v4", "-prefer-256-bit"};
    default: return {"aarch64-unknown-linux-gnu", "generic", "+neon,-outline-atomics"};
    }
}

/// The only pass that runs before code generation. The program comes simplified, so others have little to do.
void promote_locals(llvm::Function& function) {
    std::vector<llvm::AllocaInst*> locals;
    for (llvm::Instruction& instruction : function.getEntryBlock())
        if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction); local && llvm::isAllocaPromotable(local))
            locals.push_back(local);
    llvm::DominatorTree dominators(function);
    llvm::PromoteMemToReg(locals, dominators);
}

void refuse_if(LLVMBool failed, char*& message) {
    const std::unique_ptr<char, decltype(&LLVMDisposeMessage)> owned(std::exchange(message, nullptr),
                                                                     LLVMDisposeMessage);
    if (failed) spirv::refuse("LLVM could not compile it ({})", owned.get());
}

} // namespace

std::vector<std::byte> generate_object(Ir& ir) {
    static std::once_flag initialized;
    std::call_once(initialized, [] {
        LLVMInitializeNativeTarget();
        LLVMInitializeNativeAsmPrinter();
    });

    llvm::Function& function = *llvm::unwrap<llvm::Function>(ir.function);
    function.addFnAttr(llvm::Attribute::NoUnwind);
    function.addFnAttr("no-jump-tables", "true");
    function.addFnAttr("no-builtins");
    function.addFnAttr("probe-stack", "inline-asm");
    function.addFnAttr("frame-pointer", "all"); // Or else the stack is not realigned, and spills straddle cache lines.
    promote_locals(function);

    char* message = nullptr;
    refuse_if(LLVMVerifyModule(ir.module, LLVMReturnStatusAction, &message), message);

    const Target target = target_of(ir.instruction_set);
    LLVMTargetRef backend = nullptr;
    refuse_if(LLVMGetTargetFromTriple(target.triple, &backend, &message), message);
    const std::unique_ptr<LLVMOpaqueTargetMachine, decltype(&LLVMDisposeTargetMachine)> machine(
        LLVMCreateTargetMachine(backend, target.triple, target.processor, target.features, LLVMCodeGenLevelLess,
                                LLVMRelocPIC, LLVMCodeModelSmall),
        LLVMDisposeTargetMachine);
    LLVMSetTarget(ir.module, target.triple);

    LLVMMemoryBufferRef buffer = nullptr;
    refuse_if(LLVMTargetMachineEmitToMemoryBuffer(machine.get(), ir.module, LLVMObjectFile, &message, &buffer),
              message);
    const auto* start = reinterpret_cast<const std::byte*>(LLVMGetBufferStart(buffer));
    std::vector<std::byte> object(start, start + LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return object;
}

} // namespace verso::soft::jit
