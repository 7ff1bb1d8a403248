// The walk over a shader's statements: its control flow, and who translates each instruction.
#include "compiler/wgsl/writer.h"

#include "base/fail.h"
#include "bundle/wgsl_interface.h"
#include "compiler/wgsl/arithmetic.h"
#include "compiler/wgsl/entry_point.h"
#include "compiler/wgsl/images.h"

#include <algorithm>
#include <functional>

namespace verso::compiler::wgsl {
namespace {

using spirv::Block;
using spirv::Case;
using spirv::Statement;
using spirv::StatementKind;

bool falls_through(const Block& block) { return block.empty() || block.back().kind < StatementKind::break_loop; }

bool has_barrier(const Block& block) {
    bool found = false;
    spirv::for_each_statement(
        block, [&](const Statement& statement) { found |= statement.instruction.op == spv::OpControlBarrier; });
    return found;
}

class Writer {
public:
    Writer(const spirv::Module& module, const bundle::ShaderCode& code)
        : module_(module),
          code_(code),
          program_(module, code.reflection),
          memory_(program_, code.stage),
          images_(program_, memory_) {}

    std::string write() {
        const bundle::Reflection& reflection = code_.reflection;
        if (reflection.early_fragment_tests &&
            (reflection.discards || reflection.writes_depth || reflection.writes_storage))
            refuse("early_fragment_tests in a shader that discards, or writes depth or storage");
        // GLSL allows derivatives under any branch that the four pixels happen to agree on.
        if (reflection.takes_derivatives) program_.declare("diagnostic(off, derivative_uniformity);");

        find_fenced_memory();
        declare_specialization();
        for (Id id : module_.declarations)
            if (module_.constants.contains(id)) define_constant(id);
        for (Id phi : module_.phis)
            program_.declare_variable(fmt::format("var phi{}: {};", phi, program_.type(module_.type_id_of(phi))));
        entry_ = begin_entry_point(program_, memory_, code_.stage);
        write(module_.body);
        if (falls_through(module_.body)) program_.line(entry_.return_statement);
        return program_.finish(entry_.signature);
    }

private:
    /// WGSL has no `break` for a loop from inside a switch or from its `continuing`, so those set a flag.
    struct Loop {
        std::string flag;
        size_t declaration = 0;
        uint32_t open_switches = 0, flag_uses = 0;
        bool continuing = false, converges = false;
    };

    void declare_specialization() {
        std::map<uint32_t, uint32_t> defaults;
        for (const auto& constant : code_.reflection.specialization) defaults[constant.id] = constant.bits;
        for (const uint32_t step : code_.reflection.sizing.sizes) defaults[bundle::size_id(code_.stage, step)] = 1;
        for (const auto& [id, constant] : module_.constants)
            if (const auto number = module_.decorations(id).specialization_id) defaults[*number] = constant.scalars[0];
        for (const auto& [number, bits] : defaults)
            program_.declare(fmt::format("{}{}u;", bundle::wgsl::specialization_prefix(number), bits));
    }

    void define_constant(Id id) {
        const spirv::Constant& constant = module_.constant(id);
        Instruction instruction = constant.definition;
        if (module_.type(instruction.type).kind >= TypeKind::pointer) return;
        if (!constant.specializable) return program_.define_constant(id);

        if (instruction.op == spv::OpSpecConstantComposite) {
            instruction.op = spv::OpCompositeConstruct;
        } else if (instruction.op == spv::OpSpecConstantOp) {
            instruction.op = spv::Op(instruction.operands.at(0));
            instruction.operands.erase(instruction.operands.begin());
        } else if (const auto number = module_.decorations(id).specialization_id) {
            // A variable hides the value from the compiler, which would refuse a division by it in a dead branch.
            program_.line(fmt::format("var bits{} = {};", id, bundle::wgsl::specialization_name(*number)));
            const std::string type = program_.type(instruction.type);
            return program_.define(id, fmt::format("{}(bits{})", type == "bool" ? type : "bitcast<" + type + ">", id));
        } else {
            return program_.define_constant(id);
        }
        translate_arithmetic(program_, memory_, instruction);
    }

    /// WGSL's memory barriers all wait for the workgroup too. So GLSL's lone ones move to the next `barrier()`.
    void find_fenced_memory() {
        spirv::for_each_statement(module_.body, [&](const Statement& statement) {
            const Instruction& instruction = statement.instruction;
            if (instruction.op == spv::OpMemoryBarrier || instruction.op == spv::OpControlBarrier)
                fenced_memory_ |= module_.constant(instruction.operands.back()).scalars[0];
        });
    }

    void write_barrier() {
        auto writes = [&](bundle::BindingKind kind) {
            return std::ranges::any_of(code_.reflection.bindings,
                                       [&](const auto& binding) { return binding.kind == kind && binding.written; });
        };
        if (fenced_memory_ & spv::MemorySemanticsUniformMemoryMask && writes(bundle::BindingKind::storage_buffer))
            program_.line("storageBarrier();");
        if (fenced_memory_ & spv::MemorySemanticsImageMemoryMask && writes(bundle::BindingKind::storage_image))
            program_.line("textureBarrier();");
        program_.line("workgroupBarrier();");
    }

    void write(const Instruction& instruction) {
        switch (instruction.op) {
        case spv::OpNop:
        case spv::OpMemoryBarrier: break;
        case spv::OpControlBarrier: write_barrier(); break;
        case spv::OpPhi: program_.define(instruction.result, fmt::format("phi{}", instruction.result)); break;
        default:
            if (!images_.translate(instruction) && !memory_.translate(instruction))
                translate_arithmetic(program_, memory_, instruction);
        }
    }

    void write(const Block& block) {
        for (const Statement& statement : block) write(statement);
    }

    void write_under(const std::string& header, const Block& block) {
        program_.open(header);
        write(block);
        program_.close();
    }

    void write(const Statement& statement) {
        switch (statement.kind) {
        case StatementKind::instruction: write(statement.instruction); break;
        case StatementKind::assign:
            program_.line(fmt::format("phi{} = {};", statement.phi, program_.value(statement.value)));
            break;
        case StatementKind::branch:
            write_under("if " + program_.value(statement.value), statement.body);
            if (!statement.otherwise.empty()) write_under("else", statement.otherwise);
            break;
        case StatementKind::loop: write_loop(statement); break;
        case StatementKind::choose: write_switch(statement); break;
        case StatementKind::break_loop: write_break_loop(); break;
        case StatementKind::break_switch: program_.line("break;"); break;
        case StatementKind::continue_loop:
            program_.line(loops_.back().converges && loops_.back().open_switches == 1 ? "break;" : "continue;");
            break;
        case StatementKind::discard: program_.line("discard;"); [[fallthrough]]; // WGSL's would run on.
        case StatementKind::return_: program_.line(entry_.return_statement); break;
        }
    }

    void write_loop(const Statement& statement) {
        loops_.push_back({program_.fresh_name("leave"), program_.line("")});
        program_.open("loop");
        if (has_barrier(statement.body))
            write_converging(statement.body);
        else // In a block of its own: `continuing` may not name a value that some `continue` skips.
            write_under("", statement.body);
        if (!statement.continuing.empty()) {
            loops_.back().continuing = true;
            const uint32_t uses_before = loops_.back().flag_uses;
            program_.open("continuing");
            write(statement.continuing);
            if (loops_.back().flag_uses != uses_before) program_.line(fmt::format("break if {};", loops_.back().flag));
            program_.close();
        }
        program_.close();
        const Loop& loop = loops_.back();
        if (loop.flag_uses != 0) program_.rewrite(loop.declaration, fmt::format("var {} = false;", loop.flag));
        loops_.pop_back();
    }

    /// To WGSL, a `continue` that only some invocations take leaves them apart for the rest of the loop, so that no
    /// barrier may follow. A switch brings them together at its end.
    void write_converging(const Block& body) {
        loops_.back().converges = true;
        write_in_switch("0", [&] { write_under("default:", body); });
    }

    void write_break_loop() {
        Loop& loop = loops_.at(loops_.size() - 1);
        if (loop.continuing || loop.open_switches != 0) {
            program_.line(loop.flag + " = true;");
            ++loop.flag_uses;
        }
        if (!loop.continuing) program_.line("break;");
    }

    void write_switch(const Statement& statement) {
        const std::string selector = program_.value_as(statement.value, ScalarType::unsigned_integer);
        write_in_switch(selector, [&] {
            for (std::span<const Case> rest = statement.cases; !rest.empty();) {
                size_t count = 1;
                while (count < rest.size() && falls_through(rest[count - 1].body)) ++count;
                write_cases(selector, rest.first(count));
                rest = rest.subspan(count);
            }
        });
    }

    void write_in_switch(const std::string& selector, const std::function<void()>& write_inside) {
        const uint32_t uses_before = loops_.empty() ? 0 : loops_.back().flag_uses;
        if (!loops_.empty()) ++loops_.back().open_switches;
        program_.open("switch " + selector);
        write_inside();
        program_.close();
        if (loops_.empty()) return;
        --loops_.back().open_switches;
        if (loops_.back().flag_uses != uses_before)
            program_.line(fmt::format("if {} {{ break; }}", loops_.back().flag));
    }

    static std::string label_of(std::span<const Case> cases) {
        Texts selectors;
        for (const Case& option : cases) {
            for (uint32_t value : option.values) selectors.push_back(fmt::format("{}u", value));
            if (option.is_default) selectors.emplace_back("default");
        }
        return "case " + joined(selectors) + ":";
    }

    /// WGSL cannot fall through. So a run of cases that do becomes one, which skips those before its entry.
    void write_cases(const std::string& selector, std::span<const Case> run) {
        program_.open(label_of(run));
        if (run.size() > 1) {
            const std::string entry = program_.fresh_name("entry");
            program_.line(fmt::format("var {} = 0;", entry));
            program_.open("switch " + selector);
            for (size_t i = 0; i < run.size(); ++i)
                program_.line(fmt::format("{} {{ {} = {}; }}", label_of(run.subspan(i, 1)), entry, i));
            if (std::ranges::none_of(run, &Case::is_default)) program_.line("default: {}");
            program_.close();
            for (size_t i = 0; i + 1 < run.size(); ++i) write_under(fmt::format("if {} <= {}", entry, i), run[i].body);
        }
        write(run.back().body);
        program_.close();
    }

    const spirv::Module& module_;
    const bundle::ShaderCode& code_;
    Program program_;
    Memory memory_;
    Images images_;
    EntryPoint entry_;
    std::vector<Loop> loops_;
    uint32_t fenced_memory_ = 0;
};

} // namespace

Result<std::string> write(const bundle::ShaderCode& code) try {
    VERSO_TRY_ASSIGN(const spirv::Module module, spirv::read_module(code.spirv));
    return Writer(module, code).write();
} catch (const Exception& refusal) {
    return Error{refusal.code(), refusal.what()};
} catch (const std::out_of_range&) {
    return fail(ErrorCode::bad_shader, "WGSL lacks pointers and textures that are chosen at run time");
}

} // namespace verso::compiler::wgsl
