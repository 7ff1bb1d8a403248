// One walk through the code, which keeps track of what each register holds. When none is free, the value whose next
// use is farthest makes room (Belady, "A study of replacement algorithms for a virtual-storage computer", 1966).
//
// Where paths meet, the main one says what the registers hold, and the others copy values about to match it. So a cold
// path costs the hot one nothing. A loop is first rehearsed, to learn what the registers hold at its end: starting
// with that keeps what it carries or reuses in registers, and puts everything else away before it begins.
#include "jit/machine/allocate.h"

#include "jit/machine/holdings.h"

#include <algorithm>
#include <utility>

namespace verso::jit {
namespace {

constexpr uint8_t nowhere = 0xff;
/// Code is walked once more for each rehearsed loop around it, and little time is spent in the outer ones.
constexpr uint32_t max_rehearsed_height = 3;
/// An operand that could stay in memory is loaded only if it is needed again within this many instructions.
constexpr Time soon = 48;

class Allocator {
public:
    Allocator(const Code& code, const Flow& flow, const Target& target)
        : code_(code),
          flow_(flow),
          target_(target),
          lifetimes_(code, flow),
          homes_(code, target, lifetimes_),
          numbers_(code.registers.size(), nowhere),
          preferred_(code.registers.size(), nowhere),
          edges_(size_t(code.labels)) {
        result_.labels = code.labels;
        result_.hot.reserve(2 * code.instructions.size());
    }

    PlacedCode run() {
        walk(0, Position(code_.instructions.size()));
        result_.cold.insert(result_.cold.end(), detours_.begin(), detours_.end());
        result_.frame_bytes = homes_.frame_bytes();
        return std::move(result_);
    }

private:
    using Section = std::vector<PlacedInstruction>;

    /// A jump to a label that is yet to come.
    struct Edge {
        Holdings holdings;
        Section* section;
        size_t jump;
    };
    struct OpenLoop {
        Position top;
        Holdings holdings;
    };

    void walk(Position first, Position past) {
        for (Position position = first; position < past; ++position) {
            now_ = position;
            const Instruction& instruction = code_.instructions[position];
            if (instruction.op == Opcode::label)
                bind(instruction);
            else if (instruction.op == Opcode::nothing || !reachable_)
                continue;
            else if (instruction.op == Opcode::call)
                call(instruction);
            else if (instruction.op > Opcode::label)
                jump(instruction);
            else
                compute(instruction);
        }
    }

    void emit(const PlacedInstruction& instruction) {
        const bool is_idle = instruction.op == Opcode::copy && instruction.result == instruction.operands[0];
        if (!rehearsal_end_ && !is_idle) section_->push_back(instruction);
    }

    static PlacedInstruction control(Opcode op, Label label) { return {{.op = op, .immediate = label}}; }

    // Registers.

    Bank bank_of(Register value) const { return code_.registers[value].bank; }
    RegisterSet free_in(Bank bank) const { return target_.allocatable[size_t(bank)] & ~holdings_[bank].used; }
    RegisterSet& locked(Bank bank) { return locked_[size_t(bank)]; }
    Time& next_use(Bank bank, uint32_t number) { return next_uses_[size_t(bank)][number]; }
    Place home_of(Register value) { return rehearsal_end_ ? Place{Place::Kind::memory} : homes_.of(value); }

    Place place_of(Register value) {
        if (value == no_register) return {};
        if (value < pinned::end) return Place::in(Bank::scalar, target_.pinned_numbers[value]);
        return numbers_[value] == nowhere ? home_of(value) : Place::in(bank_of(value), numbers_[value]);
    }

    void hold(Register value, uint32_t number) {
        BankHoldings& bank = holdings_[bank_of(value)];
        bank.values[number] = value;
        bank.used |= only(number);
        numbers_[value] = uint8_t(number);
    }

    void release(Register value) {
        if (numbers_[value] != nowhere) holdings_[bank_of(value)].drop(std::exchange(numbers_[value], nowhere));
    }

    void evict(Bank bank, uint32_t number) {
        const Register value = holdings_[bank].values[number];
        if (holdings_[bank].dirty & only(number)) emit(copy_between(home_of(value), Place::in(bank, number)));
        release(value);
    }

    bool is_immediate(Register value) const { return code_.registers[value].home.kind == Place::Kind::immediate; }

    /// Frees the value's register if nothing needs it any more. An immediate never stays, so it is folded if it can be.
    void look_ahead(Register value) {
        if (numbers_[value] == nowhere) return;
        const Time next = next_use(bank_of(value), numbers_[value]) = lifetimes_.next_use(value, now_);
        if (next == Lifetimes::never || is_immediate(value)) release(value);
    }

    /// A value that needs no store costs half as much to evict, and so counts as twice as far.
    uint32_t cheapest_to_evict(Bank bank) {
        const Time now = flow_.time_at(now_);
        uint32_t cheapest = 0;
        Time farthest = 0;
        for_each_in(holdings_[bank].used & ~locked(bank), [&](uint32_t number) {
            const Time distance = std::max(next_use(bank, number), now + 1) - now;
            const Time weighted = holdings_[bank].dirty & only(number) ? distance : 2 * distance;
            if (weighted <= farthest) return;
            farthest = weighted;
            cheapest = number;
        });
        return cheapest;
    }

    /// A register that is free and not locked, if possible one of `wanted`, and then the one that a loop wants `value`
    /// in.
    uint32_t take(Bank bank, Register value = no_register, RegisterSet wanted = 0) {
        if ((free_in(bank) & ~locked(bank)) == 0) evict(bank, cheapest_to_evict(bank));
        RegisterSet choice = free_in(bank) & ~locked(bank);
        const auto narrow_to = [&](RegisterSet better) {
            if ((choice & better) != 0) choice &= better;
        };
        narrow_to(wanted);
        if (preferred_[value] != nowhere) narrow_to(only(preferred_[value]));
        if (!loops_.empty()) narrow_to(~loops_.back().holdings[bank].used);
        return lowest_of(choice);
    }

    // Instructions.

    bool is_better_folded(Register value) {
        return is_immediate(value) || free_in(bank_of(value)) == 0 ||
               lifetimes_.next_use(value, now_) > flow_.time_at(now_) + soon;
    }

    /// Brings the operands into registers and locks them there, but for one that is better left in memory.
    void load_operands(const Instruction& instruction, const Form& form) {
        locked_ = {};
        for (const Register value : instruction.operands)
            if (numbers_[value] != nowhere) locked(bank_of(value)) |= only(numbers_[value]);

        bool may_fold = true;
        for (size_t i = instruction.operands.size(); i-- > 0;) {
            const Register value = instruction.operands[i];
            if (value < pinned::end || numbers_[value] != nowhere) continue;
            if (may_fold && form.foldable >> i & 1 && (instruction.op == Opcode::copy || is_better_folded(value))) {
                may_fold = false;
                continue;
            }
            const Bank bank = bank_of(value);
            const uint32_t number = take(bank, value);
            emit(copy_between(Place::in(bank, number), home_of(value)));
            hold(value, number);
            locked(bank) |= only(number);
        }
    }

    PlacedInstruction with_places(const Instruction& instruction) {
        PlacedInstruction placed{{instruction.op, instruction.bank, instruction.variant, instruction.wide}};
        for (size_t i = 0; i < placed.operands.size(); ++i) placed.operands[i] = place_of(instruction.operands[i]);
        placed.immediate = instruction.immediate;
        return placed;
    }

    PlacedInstruction place(const Instruction& instruction) {
        const Form form = target_.form_of(target_, instruction);
        load_operands(instruction, form);
        PlacedInstruction placed = with_places(instruction);
        for (uint32_t i = 0; i < form.temporaries; ++i) {
            placed.temporaries |= only(take(form.temporary_bank));
            locked(form.temporary_bank) |= placed.temporaries;
        }
        for (const Register value : instruction.operands) look_ahead(value);

        const Bank bank = bank_of(instruction.result);
        RegisterSet reusable = 0, kept = 0;
        for (size_t i = 0; i < placed.operands.size(); ++i)
            if (const Place& operand = placed.operands[i]; operand.is_register() && operand.bank == bank)
                (form.reusable >> i & 1 ? reusable : kept) |= only(operand.number);
        locked(bank) &= ~reusable | kept;
        placed.result = define(instruction.result, form.overwrites ? reusable : 0);
        return placed;
    }

    /// A variable may be set again before anything reads it.
    void compute(const Instruction& instruction) {
        const PlacedInstruction placed = place(instruction);
        const bool is_wasted = instruction.result >= pinned::end && numbers_[instruction.result] == nowhere;
        if (!is_wasted || has_effect(instruction.op)) emit(placed);
    }

    Place define(Register value, RegisterSet wanted) {
        if (value < pinned::end) return place_of(value);
        release(value);
        const Bank bank = bank_of(value);
        const uint32_t number = take(bank, value, wanted);
        hold(value, number);
        holdings_[bank].dirty |= only(number);
        look_ahead(value);
        return Place::in(bank, number);
    }

    /// No convention keeps whole vectors through a call, so everything goes home. Arguments are passed from there.
    void call(const Instruction& instruction) {
        for (const Bank bank : banks) for_each_in(holdings_[bank].used, [&](uint32_t number) { evict(bank, number); });
        PlacedInstruction placed = with_places(instruction);
        locked_ = {};
        placed.result = define(instruction.result, 0);
        emit(placed);
    }

    // Control flow.

    template <class Visit>
    void for_each_held(const Visit& visit) {
        for (const Bank bank : banks)
            for_each_in(holdings_[bank].used,
                        [&](uint32_t number) { visit(holdings_[bank].values[number], bank, number); });
    }

    /// Goes on from the label at `now_`, with what is live of `holdings`.
    void resume_with(const Holdings& holdings) {
        for_each_held([&](Register value, Bank, uint32_t) { numbers_[value] = nowhere; });
        holdings_ = holdings;
        for_each_held([&](Register value, Bank, uint32_t number) {
            numbers_[value] = uint8_t(number);
            lifetimes_.is_live_at_label(value, now_) ? look_ahead(value) : release(value);
        });
        reachable_ = true;
    }

    void jump(const Instruction& instruction) {
        const PlacedInstruction placed = place(instruction);
        const Position target = flow_.position_of(instruction.immediate);
        reachable_ = instruction.op == Opcode::branch;
        if (target < now_) return repeat(placed, target);
        if (rehearsal_end_ && target > *rehearsal_end_) return;
        edges_[size_t(instruction.immediate)].push_back({holdings_, section_, section_->size()});
        emit(placed);
    }

    void repeat(PlacedInstruction jump, Position top) {
        if (rehearsal_end_) return;
        close_ended_loops();
        Section copies;
        homes_.reconcile(holdings_, loops_.back().holdings, top, copies);
        if (copies.empty()) return emit(jump);

        const Label label = jump.immediate, past = result_.labels++;
        if (jump.op == Opcode::branch) {
            jump.variant = uint8_t(opposite(Condition(jump.variant)));
            jump.immediate = past;
            emit(jump);
        }
        section_->insert(section_->end(), copies.begin(), copies.end());
        emit(control(Opcode::jump, label));
        emit(control(Opcode::label, past));
    }

    void close_ended_loops() {
        while (!loops_.empty() && flow_.loop_at(loops_.back().top).end < now_) loops_.pop_back();
    }

    void bind(const Instruction& instruction) {
        const Label label = instruction.immediate;
        Section* const section = instruction.variant != 0 ? &result_.cold : &result_.hot;
        const std::vector<Edge> edges = std::move(edges_[size_t(label)]);
        if (!rehearsal_end_) close_ended_loops();
        if (!reachable_ && edges.empty()) return;

        join(edges, label);
        section_ = section;
        if (!rehearsal_end_) {
            if (!section->empty() && section->back().op == Opcode::jump && section->back().immediate == label)
                section->pop_back();
            if (const Flow::Loop& loop = flow_.loop_at(now_); loop.top == now_) enter(loop);
        }
        emit(control(Opcode::label, label));
    }

    bool is_hot(const Edge& edge) const { return edge.section == &result_.hot; }

    /// The main path is the one that runs into the label, or else the last hot one that jumps there.
    void join(const std::vector<Edge>& edges, Label label) {
        const auto last_hot =
            std::find_if(edges.rbegin(), edges.rend(), [&](const Edge& edge) { return is_hot(edge); });
        resume_with(reachable_ ? holdings_ : (last_hot == edges.rend() ? edges.back() : *last_hot).holdings);
        for (const Edge& edge : edges)
            if (is_hot(edge)) compromise_with(edge.holdings);
        if (rehearsal_end_) return;

        for (const Edge& edge : edges) {
            const size_t start = detours_.size();
            detours_.push_back(control(Opcode::label, result_.labels));
            homes_.reconcile(edge.holdings, holdings_, now_, detours_);
            if (detours_.size() == start + 1) {
                detours_.pop_back();
                continue;
            }
            detours_.push_back(control(Opcode::jump, label));
            (*edge.section)[edge.jump].immediate = result_.labels++;
        }
    }

    /// Spares another path the loads and stores that the main one can do without at no cost.
    void compromise_with(const Holdings& other) {
        for_each_held([&](Register value, Bank bank, uint32_t number) {
            const std::optional<uint32_t> there = other[bank].find(value, number);
            if (there && other[bank].dirty & only(*there)) holdings_[bank].dirty |= only(number);
            if (!there && !(holdings_[bank].dirty & only(number))) release(value);
        });
    }

    void enter(const Flow::Loop& loop) {
        if (loop.height <= max_rehearsed_height) {
            const Holdings before = holdings_;
            Section* const section = section_;
            prefer_present_registers();
            loops_.push_back({loop.top, holdings_});
            rehearsal_end_ = loop.repeat;
            walk(loop.top + 1, loop.repeat + 1);
            rehearsal_end_.reset();
            loops_.pop_back();

            now_ = loop.top;
            section_ = section;
            resume_with(reachable_ ? holdings_ : before);
            homes_.reconcile(before, holdings_, loop.top, *section_);
        }
        prefer_present_registers();
        loops_.push_back({loop.top, holdings_});
    }

    void prefer_present_registers() {
        for_each_held([&](Register value, Bank, uint32_t number) { preferred_[value] = uint8_t(number); });
    }

    const Code& code_;
    const Flow& flow_;
    const Target& target_;
    const Lifetimes lifetimes_;
    Homes homes_;

    PlacedCode result_;
    Section* section_ = &result_.hot;
    Section detours_; ///< Where jumps go whose registers must be rearranged on the way.

    Position now_ = 0;
    bool reachable_ = true;
    std::optional<Position> rehearsal_end_; ///< While it is set, nothing is emitted.
    Holdings holdings_;
    std::array<std::array<Time, 32>, banks.size()> next_uses_{};
    std::array<RegisterSet, banks.size()> locked_{}; ///< Those that the present instruction needs.
    std::vector<uint8_t> numbers_;                   ///< By value: the register that holds it.
    std::vector<uint8_t> preferred_;                 ///< By value: where it is at the top of the latest loop.
    std::vector<std::vector<Edge>> edges_;           ///< By label.
    std::vector<OpenLoop> loops_;
};

} // namespace

PlacedCode allocate(Code code, const Flow& flow, const Target& target) {
    PlacedCode placed = Allocator(code, flow, target).run();
    placed.data = std::move(code.data);
    return placed;
}

} // namespace verso::jit
