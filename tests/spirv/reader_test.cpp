#include "bundle/shader_code.h"
#include "spirv/damage.h"
#include "spirv/module.h"

#include <verso/compiler/compile.h>

#include <gtest/gtest.h>

namespace verso::spirv {
namespace {

std::vector<uint32_t> fragment_shader(const std::string& body, const std::string& globals = "") {
    const std::string source = "layout(location = 0) flat in int n; layout(location = 0) out int result;\n" + globals +
                               "void main() {" + body + "}";
    return compile_glsl(source, Stage::fragment).value().code().spirv;
}

/// The control flow alone.
std::string outline(const Block& block) {
    std::string text;
    for (const Statement& statement : block) {
        switch (statement.kind) {
        case StatementKind::branch:
            text += "if{" + outline(statement.body) + "|" + outline(statement.otherwise) + "}";
            break;
        case StatementKind::loop:
            text += "loop{" + outline(statement.body) + "|" + outline(statement.continuing) + "}";
            break;
        case StatementKind::choose:
            for (const Case& option : statement.cases) {
                for (const uint32_t value : option.values) text += std::to_string(value) + ":";
                text += (option.is_default ? "default:" : "") + outline(option.body);
            }
            break;
        case StatementKind::break_loop: text += "break;"; break;
        case StatementKind::break_switch: text += "end;"; break;
        case StatementKind::continue_loop: text += "continue;"; break;
        case StatementKind::return_: text += "return;"; break;
        case StatementKind::discard: text += "discard;"; break;
        default: break;
        }
    }
    return text;
}

std::string outline_of(const std::string& body, const std::string& globals = "") {
    return outline(read_module(fragment_shader(body, globals)).value().body);
}

TEST(SpirvReader, RebuildsLoopsAndBranches) {
    EXPECT_EQ(outline_of("for (int i = 0; i < n; ++i) { if (i == 3) continue; result += i; if (result > 9) break; }"),
              "loop{if{|break;}if{continue;|}if{break;|}|}");
    EXPECT_EQ(outline_of("do { result += n; } while (result < 9);"), "loop{if{|break;}|}");
}

TEST(SpirvReader, PutsEachCaseBeforeTheOneThatItFallsInto) {
    EXPECT_EQ(outline_of("switch (n) { case 1: case 4: result = 1; default: result += 2; case 2: result *= 3; break; "
                         "case 7: result = 5; }"),
              "1:4:default:2:end;7:end;");
}

TEST(SpirvReader, SeesADiscardInsideAFunction) {
    EXPECT_EQ(outline_of("test(); result = 1;", "void test() { if (n > 0) discard; }"), "if{discard;|}");
}

TEST(SpirvReader, EvaluatesConstantsOnceSpecialized) {
    const auto words =
        fragment_shader("result = derived;", "layout(constant_id = 3) const int given = 1;"
                                             "const int derived = given < 0 ? given * -7 % 4 : given << 4;");
    const auto stored_with = [&](const std::map<uint32_t, uint32_t>& specialization) {
        const Module module = read_module(words, specialization).value();
        return module.constant(module.body.back().instruction.operand(1)).scalars;
    };
    EXPECT_EQ(stored_with({}), std::vector{16u});
    EXPECT_EQ(stored_with({{3, 5}}), std::vector{80u});
    EXPECT_EQ(stored_with({{3, uint32_t(-5)}}), std::vector{3u});
}

TEST(SpirvReader, RefusesEveryTruncation) {
    const auto words = fragment_shader("while (result < n) ++result;");
    for (size_t length = 0; length < words.size(); ++length) {
        const Result<Module> module = read_module(std::span(words).first(length));
        ASSERT_FALSE(module) << length;
        EXPECT_EQ(module.error().code, ErrorCode::bad_shader);
    }
}

TEST(SpirvReader, RefusesNestingThatWouldOverflowItsClientsStacks) {
    // No compiler of ours would write this. Block `label` branches to the next, or to its merge.
    std::vector<uint32_t> words{spv::MagicNumber, 0x10300, 0, 2000, 0};
    const auto add = [&](spv::Op op, std::initializer_list<uint32_t> operands) {
        words.push_back(uint32_t(operands.size() + 1) << spv::WordCountShift | op);
        words.insert(words.end(), operands);
    };
    add(spv::OpEntryPoint, {spv::ExecutionModelVertex, 2, 0});
    add(spv::OpTypeVoid, {1});
    add(spv::OpFunction, {1, 2, 0, 0});
    for (uint32_t label = 10; label <= 10 + max_nesting; ++label) {
        add(spv::OpLabel, {label});
        add(spv::OpSelectionMerge, {label + 1000, 0});
        add(spv::OpBranchConditional, {3, label + 1, label + 1000});
    }
    add(spv::OpFunctionEnd, {});
    const Result<Module> module = read_module(words);
    ASSERT_FALSE(module);
    EXPECT_EQ(module.error().message, "its control flow nests more than 256 deep");
}

TEST(SpirvReader, ReadsOrRefusesDamagedModules) {
    const Shader shader = compile_file("tests/spirv/busy.comp").value();
    std::mt19937 random(test::fuzz_seed());
    int refused = 0;
    constexpr int attempts = 4000;
    for (int attempt = 0; attempt < attempts; ++attempt) {
        const Result<Module> module = read_module(test::damaged(shader.code().spirv, random));
        if (module) continue;
        EXPECT_EQ(module.error().code, ErrorCode::bad_shader);
        ++refused;
    }
    EXPECT_GT(refused, attempts / 10);
    EXPECT_LT(refused, attempts);
}

} // namespace
} // namespace verso::spirv
