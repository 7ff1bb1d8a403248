#include "compiler/optimize.h"

#include "base/fail.h"
#include "spirv/module.h"

#include <spirv-tools/optimizer.hpp>

#include <algorithm>
#include <set>

namespace verso::compiler {
namespace {

spvtools::MessageConsumer keep_first_error(std::string& kept) {
    return [&kept](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
        if (level <= SPV_MSG_ERROR && kept.empty()) kept = message;
    };
}

Result<Words> run_passes(const Words& input, const std::vector<std::string>& passes, std::string_view path) {
    std::string reason;
    spvtools::Optimizer optimizer(environment_for(input));
    optimizer.SetMessageConsumer(keep_first_error(reason));
    optimizer.RegisterPassesFromFlags(passes);

    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    Words output;
    if (!optimizer.Run(input.data(), input.size(), &output, options))
        return fail(ErrorCode::bad_shader, "{} cannot be optimized: {}", path, reason);
    return output;
}

/// Whether it is an array whose length specialization decides, or an array of those.
bool is_open_array(const Module& module, const Instruction& type) {
    return type.op == spv::OpTypeArray && (module.is_specialized(type[1]) || is_open_array(module, module[type[0]]));
}

/// A fixed index into such an array may lie past its end once the length is known, in code that then never runs. That
/// is an error in WGSL, and in the instructions that the optimizer would make of it. So the index is made to look open.
Words with_indices_hidden(const Words& words) {
    Module module(words);
    std::unordered_map<Id, Id> hidden;
    for (Instruction& chain : module.code) {
        if (chain.op != spv::OpAccessChain && chain.op != spv::OpInBoundsAccessChain) continue;
        Id type = module.pointee(chain[0]);
        for (Id& index : std::span(chain.operands).subspan(1)) {
            const Instruction &composite = module[type], &given = module[index];
            type = composite[composite.op == spv::OpTypeStruct ? bits_of(given) : 0];
            if (given.op != spv::OpConstant || !is_open_array(module, composite)) continue;
            Id& open = hidden[index];
            if (!open) open = module.add_global(spv::OpSpecConstantOp, given.type, {spv::OpBitwiseOr, index, index});
            index = open;
        }
    }
    return module.words_with_lines();
}

/// Declares the null's parts before it. `zeros` holds those declared so far, by type.
void spell_out(Module& module, Module::Place null, std::unordered_map<Id, Id>& zeros) {
    constexpr uint32_t most_parts = 0xffff - 3; // What one instruction holds.
    const Instruction& type = module[null->type];
    if (is_open_array(module, type)) return;
    Words parts = type.op == spv::OpTypeVector ? Words(type[1], type[0]) : module.parts(type.id, most_parts + 1);
    if (parts.empty() || parts.size() > most_parts) return;
    for (Id& part : parts) {
        Id& zero = zeros[part];
        if (!zero) {
            zero = module.add_global(spv::OpConstantNull, part, {});
            module.globals.splice(null, module.globals, std::prev(module.globals.end()));
            spell_out(module, std::prev(null), zeros);
        }
        part = zero;
    }
    null->op = spv::OpConstantComposite;
    null->operands = std::move(parts);
}

bool has_twin_images(const Module& module) {
    std::set<Words> seen;
    return std::ranges::any_of(module.globals, [&](const Instruction& type) {
        return type.op == spv::OpTypeImage && !seen.insert(type.operands).second;
    });
}

} // namespace

spv_target_env environment_for(std::span<const uint32_t> words) {
    switch (words[1]) {
    case 0x10400: return SPV_ENV_VULKAN_1_1_SPIRV_1_4;
    case 0x10500: return SPV_ENV_VULKAN_1_2;
    case 0x10600: return SPV_ENV_VULKAN_1_3;
    default: return SPV_ENV_VULKAN_1_1;
    }
}

Result<void> validate(std::span<const uint32_t> words, Layouts layouts, std::string_view path) {
    std::string reason;
    spvtools::SpirvTools tools(environment_for(words));
    tools.SetMessageConsumer(keep_first_error(reason));
    // Before the checks whose time is cubic in the depth.
    spvtools::ValidatorOptions options;
    options.SetUniversalLimit(spv_validator_limit_max_control_flow_nesting_depth, spirv::max_nesting);
    options.SetScalarBlockLayout(layouts == Layouts::any);
    options.SetAllowLocalSizeId(true);
    if (tools.Validate(words.data(), words.size(), options)) return {};
    if (reason.starts_with("Maximum Control Flow nesting"))
        return fail(ErrorCode::limit_exceeded,
                    "{} nests its control flow past the limit of {}. Turn a long chain of `else if` into a switch.",
                    path, spirv::max_nesting);
    return fail(ErrorCode::bad_shader, "{} is not valid SPIR-V for Vulkan, which is the target to compile for: {}",
                path, reason);
}

Result<Words> remove_unreachable(const Words& words, std::string_view path) {
    return run_passes(
        words, {"--eliminate-dead-functions", "--eliminate-dead-variables", "--eliminate-dead-code-aggressive"}, path);
}

void spell_out_nulls(Module& module) {
    std::set<Id> kept; // Shared memory may start from nothing but a null.
    for (const Instruction& global : module.globals)
        if (global.op == spv::OpVariable && global[0] == spv::StorageClassWorkgroup && global.operands.size() > 1)
            kept.insert(global[1]);
    std::unordered_map<Id, Id> zeros;
    for (auto at = module.globals.begin(); at != module.globals.end(); ++at)
        if (at->op == spv::OpConstantNull && !kept.contains(at->id)) spell_out(module, at, zeros);
}

Result<Words> optimize(const Module& module, std::string_view path) {
    std::vector<std::string> passes{
        // One function.
        "--remove-dont-inline",
        "--wrap-opkill",
        "--eliminate-dead-branches",
        "--merge-return",
        "--inline-entry-points-exhaustive",
        "--eliminate-dead-functions",
    };
    if (has_twin_images(module)) passes.insert(passes.begin(), "--remove-duplicates");
    const std::vector<std::string> later_passes{
        // Values in place of variables.
        "--private-to-local",
        "--scalar-replacement=0",
        "--convert-local-access-chains",
        "--ssa-rewrite",
        // Less of it.
        "--simplify-instructions",
        "--eliminate-dead-branches",
        "--eliminate-dead-code-aggressive",
        "--merge-blocks",
        "--compact-ids",
    };
    if (std::ranges::none_of(module.globals, [&](const Instruction& type) { return is_open_array(module, type); })) {
        passes.insert(passes.end(), later_passes.begin(), later_passes.end());
        return run_passes(module.words_with_lines(), passes, path);
    }
    // Inlining makes constants of some indices, and simplifying of more.
    VERSO_TRY_ASSIGN(const Words inlined, run_passes(module.words_with_lines(), passes, path));
    VERSO_TRY_ASSIGN(const Words simplified, run_passes(with_indices_hidden(inlined), later_passes, path));
    return with_indices_hidden(simplified);
}

} // namespace verso::compiler
