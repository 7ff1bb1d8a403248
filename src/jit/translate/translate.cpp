// A shader's control flow, and its inputs and outputs. What specialization decides is decided here, so code that will
// never run is not even translated.
#include "jit/translate/translate.h"

#include "jit/translate/counted_loop.h"
#include "jit/translate/images.h"
#include "jit/translate/math.h"
#include "jit/translate/probes.h"
#include "spirv/refuse.h"

#include <algorithm>

namespace verso::jit {
namespace {

using spirv::StatementKind;
using spirv::TypeKind;
using Statements = std::span<const spirv::Statement>;

constexpr uint64_t max_invocations = 1 << 16;
constexpr size_t debugging_growth = 16;    // So that a shader that runs can also be debugged.
constexpr size_t nodes_per_statement = 12; // More than most shaders have.
/// In statements: how long one nest of loops may be once it is written out, and how much a whole shader may grow so.
constexpr size_t longest_unrolled_nest = 768, most_unrolled = 8192;
/// A loop with more is mostly arithmetic, which runs faster rolled, with several vectors interleaved.
constexpr size_t most_statements_for_a_lookup = 40;

constexpr bool is_on_image(spv::Op op) { return op >= spv::OpImageSampleImplicitLod && op <= spv::OpImageQuerySamples; }
constexpr bool is_atomic(spv::Op op) { return op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor; }

class Translator {
public:
    Translator(const spirv::Module& module, Program& program, const Source& source, const ImageWriter& image_writer)
        : module_(module),
          source_(source),
          program_(program),
          // The limit was checked when the shader was inspected, before its image instructions were written out.
          builder_(program, image_writer      ? SIZE_MAX
                            : source.debug_id ? debugging_growth * max_nodes
                                              : max_nodes),
          values_(module, builder_),
          storage_(values_, program, source.shader.code().reflection),
          images_(values_, program, storage_, image_writer) {}

    void run() {
        for (const spirv::Variable& variable : module_.variables) {
            if (variable.storage == spv::StorageClassInput)
                storage_.declare(variable, input(variable));
            else if (variable.storage != spv::StorageClassUniformConstant && !is_for_prints(variable))
                storage_.declare(variable);
        }
        if (source_.debug_id) probes_.emplace(values_, program_.stage, *source_.debug_id, own_invocation());
        function_ = builder_.begin_scope();
        block(module_.body);
        builder_.end_scope();
        for (const spirv::Variable& variable : module_.variables)
            if (variable.storage == spv::StorageClassOutput) output(variable);
        if (program_.stage == Stage::vertex) zero_missing_position();
        builder_.finish();
    }

private:
    bool is_for_prints(const spirv::Variable& variable) const {
        return source_.debug_id && module_.decorations(variable.id).set == bundle::print_set;
    }

    Scalars own_invocation() {
        const auto lanes = [&](Type type, size_t offset) {
            return builder_.add({Op::batch_lanes, type, 0, uint32_t(offset)});
        };
        if (program_.stage == Stage::compute) return invocation_id(spv::BuiltInGlobalInvocationId);
        if (program_.stage == Stage::vertex)
            return {lanes(Type::integer, offsetof(Batch, vertex_index)),
                    lanes(Type::integer, offsetof(Batch, instance_index)), 0};
        return {to_integer(lanes(Type::floating, offsetof(Batch, position))),
                to_integer(lanes(Type::floating, offsetof(Batch, position) + sizeof(Lanes))), 0};
    }

    /// Where in the Batch an input or output is, if it is there.
    std::optional<size_t> lanes_of(const spirv::Variable& variable, size_t locations) const {
        const spirv::Decorations& decorations = module_.decorations(variable.id);
        const uint32_t scalars = module_.type(variable.type).scalars;
        const auto holding = [&](uint32_t room, size_t offset) {
            if (scalars > room || program_.stage == Stage::compute) spirv::refuse("an input or output is out of place");
            return offset;
        };
        if (decorations.location < max_locations && decorations.location)
            return holding(4, locations + *decorations.location * 4 * sizeof(Lanes));
        switch (decorations.built_in.value_or(spv::BuiltInMax)) {
        case spv::BuiltInPosition:
        case spv::BuiltInFragCoord: return holding(4, offsetof(Batch, position));
        case spv::BuiltInVertexIndex: return holding(1, offsetof(Batch, vertex_index));
        case spv::BuiltInInstanceIndex: return holding(1, offsetof(Batch, instance_index));
        case spv::BuiltInFrontFacing: return holding(1, offsetof(Batch, front_facing));
        case spv::BuiltInFragDepth: return holding(1, offsetof(Batch, depth));
        case spv::BuiltInPrimitiveId: return holding(1, offsetof(Batch, inputs) + primitive_id_slot * sizeof(Lanes));
        case spv::BuiltInClipDistance: return holding(max_clip_distances, offsetof(Batch, clip_distances));
        default: return std::nullopt;
        }
    }

    Scalars input(const spirv::Variable& variable) {
        const auto offset = lanes_of(variable, offsetof(Batch, inputs));
        if (!offset) return invocation_id(module_.decorations(variable.id).built_in.value_or(spv::BuiltInMax));
        Scalars scalars;
        for (const Type type : values_.scalar_types(variable.type)) {
            const auto at = uint32_t(*offset + scalars.size() * sizeof(Lanes));
            const Value lanes = builder_.add({Op::batch_lanes, type == Type::boolean ? Type::integer : type, 0, at});
            scalars.push_back(type == Type::boolean ? lanes < 0 : lanes);
        }
        return scalars;
    }

    Scalars invocation_id(spv::BuiltIn built_in) {
        const auto words_at = [&](size_t offset) {
            return each(
                [&](Value i) {
                    return builder_.add({Op::batch_word, Type::integer, 0, uint32_t(offset) + 4 * i.bits});
                },
                Scalars{0, 1, 2});
        };
        const auto [width, height, depth] = module_.workgroup_size;
        switch (built_in) {
        case spv::BuiltInNumWorkgroups: return words_at(offsetof(Batch, workgroup_count));
        case spv::BuiltInWorkgroupId: return words_at(offsetof(Batch, workgroup_id));
        case spv::BuiltInLocalInvocationIndex: return {builder_.add({Op::lane_index, Type::integer})};
        case spv::BuiltInLocalInvocationId: {
            const Value index = builder_.add({Op::lane_index, Type::integer}), row = unsigned_quotient(index, width);
            if (depth != 1)
                return {unsigned_remainder(index, width), unsigned_remainder(row, height),
                        unsigned_quotient(row, height)};
            return height == 1 ? Scalars{index, 0, 0} : Scalars{unsigned_remainder(index, width), row, 0};
        }
        case spv::BuiltInGlobalInvocationId:
            return each([](Value local, Value group, Value size) { return group * size + local; },
                        invocation_id(spv::BuiltInLocalInvocationId), invocation_id(spv::BuiltInWorkgroupId),
                        Scalars{width, height, depth});
        default: spirv::refuse("the software back end has no such input as built-in {}", uint32_t(built_in));
        }
    }

    void output(const spirv::Variable& variable) {
        const auto offset = lanes_of(variable, offsetof(Batch, outputs));
        if (!offset) return;
        Scalars wanted;
        for (size_t at = *offset; const Value& scalar : storage_.load(variable.id)) {
            if (scalar.type == Type::boolean) spirv::refuse("it has a Boolean output");
            if (is_wanted(at)) {
                builder_.add({.op = Op::output, .immediate = uint32_t(at)}, {scalar});
                wanted.push_back(scalar);
            }
            at += sizeof(Lanes);
        }
        if (probes_) probes_->check_output(*offset, wanted);
    }

    /// The Batch would otherwise hold the positions of whatever ran last.
    void zero_missing_position() {
        for (const spirv::Variable& variable : module_.variables)
            if (module_.decorations(variable.id).built_in == spv::BuiltInPosition) return;
        for (size_t axis = 0; axis < 4; ++axis)
            builder_.add({.op = Op::output, .immediate = uint32_t(offsetof(Batch, position) + axis * sizeof(Lanes))},
                         {Value(0.0f)});
    }

    bool is_wanted(size_t offset) const {
        return offset < offsetof(Batch, outputs) ||
               (source_.wanted_outputs >> (offset - offsetof(Batch, outputs)) / sizeof(Lanes) & 1) != 0;
    }

    // Each function for a statement returns whether what follows it can be reached.
    bool block(Statements statements) {
        return std::ranges::all_of(statements, [&](const spirv::Statement& next) { return statement(next); });
    }

    bool statement(const spirv::Statement& statement) {
        switch (statement.kind) {
        case StatementKind::instruction: instruction(statement.instruction); return true;
        case StatementKind::assign: assign(statement.phi, values_[statement.value]); return true;
        case StatementKind::branch: return branch(values_.scalar(statement.value), statement.body, statement.otherwise);
        case StatementKind::loop: return loop(statement);
        case StatementKind::choose: return choose(statement);
        case StatementKind::break_loop: builder_.leave(loops_.back().exit); break;
        case StatementKind::continue_loop: builder_.leave(loops_.back().body); break;
        case StatementKind::break_switch: builder_.leave(switches_.back()); break;
        case StatementKind::return_: builder_.leave(function_); break;
        case StatementKind::discard:
            // The lane goes on as a helper, past what is left of each block that it is in.
            if (program_.stage != Stage::fragment) spirv::refuse("only a fragment shader can discard");
            builder_.add({.op = Op::discard}, {true});
            if (!loops_.empty()) builder_.leave(loops_.front().exit);
            break;
        }
        return false;
    }

    bool branch(Value condition, Statements yes, Statements no) {
        if (condition.is_constant()) return block(condition.bits != 0 ? yes : no);
        builder_.begin_if(condition);
        const bool yes_goes_on = block(yes);
        if (!no.empty()) builder_.begin_else();
        const bool no_goes_on = block(no);
        builder_.end();
        return yes_goes_on || no_goes_on;
    }

    /// Only lookups gain enough from being written out to repay the longer code.
    bool loop(const spirv::Statement& loop) {
        std::vector<spirv::Id> inner_phis;
        size_t length = 1, lookups = 0;
        for (const spirv::Block* part : {&loop.body, &loop.continuing})
            spirv::for_each_statement(*part, [&](const spirv::Statement& statement) {
                ++length;
                lookups += is_on_image(statement.instruction.op);
                if (statement.instruction.op == spv::OpPhi) inner_phis.push_back(statement.instruction.result);
            });
        if (length > lookups * most_statements_for_a_lookup) return rolled(loop);
        const std::optional<size_t> iterations =
            count_iterations(loop, std::min(nest_room_, shader_room_) / length, values_,
                             [&](spirv::Id phi) { return builder_.get(variables_of(phi).at(0)); });
        if (!iterations) return rolled(loop);

        shader_room_ -= *iterations * length;
        const size_t room = std::exchange(nest_room_, nest_room_ / std::max<size_t>(*iterations, 1));
        const NodeId exit = builder_.begin_scope();
        loops_.push_back({exit, exit});
        for (size_t done = 0; done <= *iterations && block(loop.body); ++done) {
            // Each iteration has variables of its own, as the later passes expect. The next one's get their values
            // here.
            for (const spirv::Id phi : inner_phis) phis_.erase(phi);
            block(loop.continuing);
        }
        loops_.pop_back();
        nest_room_ = room;
        return builder_.end_scope();
    }

    bool rolled(const spirv::Statement& loop) {
        for (const spirv::Statement& first : loop.body) {
            if (first.instruction.op != spv::OpPhi) break;
            for (const VariableId id : variables_of(first.instruction.result))
                program_.variables[id].kind = Variable::Kind::carried;
        }
        const NodeId exit = builder_.begin_scope();
        builder_.begin_loop();
        loops_.push_back({exit, builder_.begin_scope()});
        const bool reaches_end = block(loop.body);
        if (builder_.end_scope() || reaches_end) block(loop.continuing);
        loops_.pop_back();
        builder_.end();
        return builder_.end_scope();
    }

    /// Each case runs if the selector chose it, or chose one that falls into it. So a last `break` is not needed.
    bool choose(const spirv::Statement& choice) {
        const Value selector = as_integer(values_.scalar(choice.value));
        const auto lists_selector = [&](const spirv::Case& option) {
            Value listed = false;
            for (const uint32_t value : option.values) listed = listed | equal(selector, value);
            return listed;
        };
        Value unlisted = true;
        for (const spirv::Case& option : choice.cases)
            if (!option.is_default) unlisted = unlisted & !lists_selector(option);

        switches_.push_back(builder_.begin_scope());
        bool goes_on = true;
        Value chosen = false;
        for (const spirv::Case& option : choice.cases) {
            chosen = chosen | (option.is_default ? unlisted : lists_selector(option));
            const StatementKind last = option.body.empty() ? StatementKind::instruction : option.body.back().kind;
            const Statements body(option.body.data(), option.body.size() - (last == StatementKind::break_switch));
            goes_on = goes_on && branch(chosen, body, {});
            if (last >= StatementKind::break_loop) chosen = false;
        }
        switches_.pop_back();
        return builder_.end_scope() || goes_on;
    }

    const std::vector<VariableId>& variables_of(spirv::Id phi) {
        const auto [entry, is_new] = phis_.try_emplace(phi);
        if (is_new)
            for (const Type type : values_.scalar_types(module_.type_id_of(phi)))
                entry->second.push_back(builder_.variable(type, Variable::Kind::merge));
        return entry->second;
    }

    void assign(spirv::Id phi, const Scalars& scalars) {
        const std::vector<VariableId>& variables = variables_of(phi);
        for (size_t i = 0; i < variables.size(); ++i) builder_.set(variables[i], broadcast_at(scalars, i));
    }

    bool makes_handle(const spirv::Instruction& instruction) const {
        if (instruction.type == 0) return false;
        const spirv::Type& type = module_.type(instruction.type);
        if (type.kind == TypeKind::pointer) return type.storage == spv::StorageClassUniformConstant;
        return type.kind == TypeKind::image || type.kind == TypeKind::sampler || type.kind == TypeKind::sampled_image;
    }

    void instruction(const spirv::Instruction& instruction) {
        if (makes_handle(instruction)) return images_.define_handle(instruction);
        if (probes_ && probes_->take_print(instruction)) return;
        Scalars result = probes_ ? execute_with_probes(instruction) : execute(instruction);
        if (instruction.type != 0) values_.define(instruction.result, std::move(result));
    }

    Scalars execute_with_probes(const spirv::Instruction& instruction) {
        const spv::Op op = instruction.op;
        const bool accesses = op == spv::OpLoad || op == spv::OpStore || op == spv::OpCopyMemory || is_atomic(op);
        Value is_in_range = accesses ? storage_.is_in_range(instruction.operand(0)) : true;
        if (op == spv::OpCopyMemory) is_in_range = is_in_range & storage_.is_in_range(instruction.operand(1));
        if (op == spv::OpVectorExtractDynamic || op == spv::OpVectorInsertDynamic)
            is_in_range = below(as_integer(values_.scalar(instruction.operands.back())),
                                uint32_t(values_[instruction.operand(0)].size()));
        Scalars result = is_on_image(op) ? images_.translate(instruction, &is_in_range) : execute(instruction);
        probes_->check_access(instruction, is_in_range);
        probes_->watch(instruction, result);
        if (op == spv::OpImageWrite) probes_->check_store(instruction, values_[instruction.operand(2)]);
        if (op == spv::OpStore && module_.type_of(instruction.operand(0)).storage == spv::StorageClassStorageBuffer)
            probes_->check_store(instruction, values_[instruction.operand(1)]);
        return result;
    }

    Scalars execute(const spirv::Instruction& instruction) {
        const spv::Op op = instruction.op;
        if (is_on_image(op)) return images_.translate(instruction, nullptr);
        if (is_atomic(op)) return storage_.atomic(instruction);

        Scalars result;
        switch (op) {
        case spv::OpPhi:
            for (const VariableId variable : variables_of(instruction.result)) result.push_back(builder_.get(variable));
            return result;
        case spv::OpExtInst: return glsl_function(instruction);
        case spv::OpLoad: return storage_.load(instruction.operand(0));
        case spv::OpArrayLength: return {storage_.array_length(instruction)};
        case spv::OpStore: storage_.store(instruction.operand(0), values_[instruction.operand(1)]); return {};
        case spv::OpCopyMemory:
            storage_.store(instruction.operand(0), storage_.load(instruction.operand(1)));
            return {};
        case spv::OpCopyObject:
            if (module_.type(instruction.type).kind != TypeKind::pointer) return values_[instruction.operand(0)];
            [[fallthrough]];
        case spv::OpAccessChain:
        case spv::OpInBoundsAccessChain: storage_.access_chain(instruction); return {};
        case spv::OpControlBarrier:
            if (program_.stage == Stage::compute) builder_.add({.op = Op::barrier, .collective = true});
            return {};
        case spv::OpMemoryBarrier: builder_.add({.op = Op::fence}); return {};
        default: return translate_arithmetic(values_, instruction);
        }
    }

    Scalars glsl_function(const spirv::Instruction& instruction) {
        Scalars result = translate_glsl_function(values_, instruction);
        if (!writes_through_pointer(instruction)) return result;
        const size_t half = result.size() / 2;
        storage_.store(instruction.operand(3), slice(result, half, half));
        return slice(result, 0, half);
    }

    struct Loop {
        NodeId exit, body;
    };

    const spirv::Module& module_;
    const Source& source_;
    Program& program_;
    Builder builder_;
    Values values_;
    Storage storage_;
    Images images_;
    std::optional<Probes> probes_;

    std::map<spirv::Id, std::vector<VariableId>> phis_;
    NodeId function_ = 0;
    size_t nest_room_ = longest_unrolled_nest, shader_room_ = most_unrolled;
    std::vector<Loop> loops_;
    std::vector<NodeId> switches_;
};

} // namespace

Program translate(const spirv::Module& module, const Source& source, const ImageWriter& image_writer) {
    const Stage stage = source.shader.stage();
    const bundle::Reflection& reflection = source.shader.code().reflection;
    Program program{.stage = stage, .has_helpers = stage == Stage::fragment && reflection.takes_derivatives};
    if (stage == Stage::compute) {
        uint64_t invocations = 1;
        for (const uint32_t size : module.workgroup_size)
            invocations = std::min(invocations * size, max_invocations + 1);
        if (invocations == 0 || invocations > max_invocations) spirv::refuse("its workgroup is empty or too large");
        program.invocations = uint32_t(invocations);
        program.row_length = module.workgroup_size[0];
    }
    // Room that is never used costs nothing, and moving a long program to more room costs much.
    size_t statements = 0;
    spirv::for_each_statement(module.body, [&](const spirv::Statement&) { ++statements; });
    program.nodes.reserve(std::min(statements * nodes_per_statement, max_nodes));
    Translator(module, program, source, image_writer).run();
    return program;
}

} // namespace verso::jit
