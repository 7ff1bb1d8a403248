#include "compiler/optimize.h"

#include "base/fail.h"
#include "spirv/module.h"

#include <spirv-tools/optimizer.hpp>

namespace verso::compiler {
namespace {

spvtools::MessageConsumer keep_first_error(std::string& kept) {
    return [&kept](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
        if (level <= SPV_MSG_ERROR && kept.empty()) kept = message;
    };
}

} // namespace

Result<void> validate(std::span<const uint32_t> words, std::string_view path) {
    std::string reason;
    spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_1);
    tools.SetMessageConsumer(keep_first_error(reason));
    // Before the checks whose time is cubic in the depth.
    spvtools::ValidatorOptions options;
    options.SetUniversalLimit(spv_validator_limit_max_control_flow_nesting_depth, spirv::max_nesting);
    if (tools.Validate(words.data(), words.size(), options)) return {};
    if (reason.starts_with("Maximum Control Flow nesting"))
        return fail(ErrorCode::limit_exceeded,
                    "{} nests its control flow past the limit of {}. Turn a long chain of `else if` into a switch.",
                    path, spirv::max_nesting);
    return fail(ErrorCode::bad_shader, "{} is not valid SPIR-V for Vulkan 1.1, which is the target to compile for: {}",
                path, reason);
}

Result<Words> optimize(const Module& module, std::string_view path) {
    std::string reason;
    spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_1);
    optimizer.SetMessageConsumer(keep_first_error(reason));
    optimizer.RegisterPassesFromFlags({
        "--strip-nonsemantic",
        "--strip-debug",
        // One function.
        "--remove-dont-inline",
        "--wrap-opkill",
        "--eliminate-dead-branches",
        "--merge-return",
        "--inline-entry-points-exhaustive",
        "--eliminate-dead-functions",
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
    });

    spvtools::OptimizerOptions options;
    options.set_run_validator(false);
    const Words input = module.words();
    Words output;
    if (!optimizer.Run(input.data(), input.size(), &output, options))
        return fail(ErrorCode::bad_shader, "{} cannot be optimized: {}", path, reason);
    return output;
}

} // namespace verso::compiler
