#include "jit/translate/probes.h"

#include "bundle/debug_info.h"
#include "jit/batch.h"
#include "jit/translate/storage.h"

namespace verso::jit {
namespace {

constexpr uint32_t word_bytes = 4;

static_assert(offsetof(Batch, log) == offsetof(Batch, sets) + max_sets * sizeof(void*));

Value has_nan(const Scalars& scalars) {
    Value found = false;
    for (const Value scalar : scalars)
        if (scalar.type == Type::floating) found = found | !equal(scalar, scalar);
    return found;
}

} // namespace

Probes::Probes(Values& values, Stage stage, uint32_t shader, Scalars invocation)
    : values_(values), builder_(values.builder), stage_(stage), shader_(shader), invocation_(std::move(invocation)) {}

VariableId Probes::counter() {
    const VariableId variable = builder_.variable(Type::integer, Variable::Kind::local);
    builder_.set(variable, 0);
    return variable;
}

void Probes::log_if(Value condition, Event event, Value instruction, Value detail, const Scalars& scalars) {
    if (condition.is(false)) return;
    const auto count = uint32_t(sizeof(LogRecord) / word_bytes + scalars.size());
    const Scalars record{count,          shader_,        uint32_t(event),       instruction, invocation_[0],
                         invocation_[1], invocation_[2], builder_.get(prints_), detail};
    const uint32_t slot = event == Event::print ? print_log : fault_log;
    const MemoryId log = builder_.memory(
        {.kind = Memory::Kind::buffer, .bytes = log_words * word_bytes, .writable = true, .binding = {max_sets, slot}});

    const bool is_conditional = !condition.is(true);
    if (is_conditional) builder_.begin_if(condition);
    const Value live = writing_lanes(builder_, stage_);
    // Adding nothing once the log is full keeps its count from wrapping.
    const Value taken = builder_.add({Op::atomic, Type::integer, log, uint32_t(Atomic::bit_or)}, {live, 0, 0});
    const Value start = builder_.add({Op::atomic, Type::integer, log, uint32_t(Atomic::add)},
                                     {live, 0, select(below(taken, log_words), count, 0)});
    const Value fits = live & below(start + count, log_words);
    Value offset = start * word_bytes;
    for (const Value word : joined(record, scalars)) {
        offset = offset + word_bytes;
        builder_.add({.op = Op::store, .subject = log, .channels = 1}, {fits, offset, word});
    }
    if (is_conditional) builder_.end();
}

bool Probes::take_print(const spirv::Instruction& instruction) {
    if (instruction.op == spv::OpAccessChain &&
        values_.module.decorations(instruction.operand(0)).set == bundle::print_set) {
        print_members_[instruction.result] = values_.scalar(instruction.operand(1)).bits;
        return true;
    }
    const auto member =
        instruction.op == spv::OpStore ? print_members_.find(instruction.operand(0)) : print_members_.end();
    if (member == print_members_.end()) return false;
    const Value word = as_integer(values_.scalar(instruction.operand(1)));
    if (member->second == bundle::print_scalar_member) {
        printed_.push_back(word);
    } else {
        log_if(true, Event::print, instruction.ordinal, word, std::exchange(printed_, {}));
        builder_.set(prints_, builder_.get(prints_) + 1);
    }
    return true;
}

void Probes::check_access(const spirv::Instruction& instruction, Value is_in_range) {
    if (is_in_range.is(true)) return;
    const Value strayed = builder_.get(strayed_);
    log_if(equal(strayed, 0) & !is_in_range, Event::out_of_range, instruction.ordinal, 0);
    builder_.set(strayed_, select(is_in_range, strayed, 1));
}

void Probes::watch(const spirv::Instruction& instruction, const Scalars& results) {
    // These only move numbers, which were watched where they were made.
    const spv::Op op = instruction.op;
    if (op == spv::OpPhi || (op >= spv::OpVectorShuffle && op <= spv::OpTranspose)) return;
    const Value found = has_nan(results);
    if (found.is(false)) return;
    const Value first = builder_.get(first_nan_);
    builder_.set(first_nan_, select(found & equal(first, 0), instruction.ordinal, first));
}

void Probes::check_store(const spirv::Instruction& instruction, const Scalars& scalars) {
    const Value found = has_nan(scalars);
    if (found.is(false)) return;
    const Value stored = builder_.get(stored_nan_), first = builder_.get(first_nan_);
    log_if(equal(stored, 0) & found, Event::nan_store, select(equal(first, 0), instruction.ordinal, first), 0);
    builder_.set(stored_nan_, select(found, 1, stored));
}

void Probes::check_output(size_t offset, const Scalars& scalars) {
    log_if(has_nan(scalars), Event::nan_output, builder_.get(first_nan_), uint32_t(offset));
}

} // namespace verso::jit
