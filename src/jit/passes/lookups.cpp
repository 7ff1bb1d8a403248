// Lookups and arithmetic want different things of a processor. Arithmetic and loops wait for their own results, and so
// want several vectors interleaved. Lookups are long, and wait for memory. So they go into regions of their own, and
// the region that finds their addresses asks for the texels of every lane before any is needed.
#include "jit/passes/passes.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace verso::jit {
namespace {

/// In operations. A shorter stretch does not repay passing its values through scratch.
constexpr uint32_t arithmetic_worth_a_region = 64;

class Arranger {
public:
    explicit Arranger(Program& program)
        : program_(program), places_(program.nodes.size()), cuts_(program.order.size() + 1) {}

    void run() {
        for (const NodeId id : program_.order)
            if (program_.nodes[id].op == Op::leave) left_scopes_.insert(program_.nodes[id].subject);
        for (size_t place = 0; place < program_.order.size(); ++place) visit(place);
        end_stretch(false);

        const std::vector<NodeId> source = std::exchange(program_.order, {});
        for (size_t place = 0; place < source.size(); ++place) {
            if (cuts_[place]) program_.order.push_back(program_.add({.op = Op::barrier, .collective = true}));
            program_.order.push_back(source[place]);
            for (auto [next, past] = prefetches_.equal_range(source[place]); next != past; ++next)
                program_.order.push_back(program_.add(next->second));
        }
    }

private:
    struct Block {
        bool may_be_cut = true, is_in_loop = false, is_rare = false, else_is_rare = false;
    };

    void visit(size_t place) {
        const NodeId id = program_.order[place];
        const Node& node = program_.nodes[id];
        const Block block = open_.back();
        if (begins_construct(node.op)) begin_block(id, block);
        if (node.op == Op::begin_else) open_.back().is_rare = block.else_is_rare;
        if (node.op == Op::end) open_.pop_back();
        if (node.op == Op::texels && !block.is_in_loop) {
            end_stretch(true);
            if (!block.is_rare) ask_ahead(node);
        }
        if (!block.may_be_cut || !node.varying || !is_arithmetic(node.op)) return;
        ++operations_;
        if (!stretch_first_) stretch_first_ = place;
        stretch_past_ = place + 1;
        places_[id] = place;
    }

    /// What holds a cut comes to lie around regions, where all steps must take one way through it.
    void begin_block(NodeId id, Block block) {
        const Node& begin = program_.nodes[id];
        block.else_is_rare = block.is_rare || begin.immediate != 0;
        block.is_in_loop |= begin.op == Op::begin_loop;
        if (begin.op == Op::begin_loop) operations_ += arithmetic_worth_a_region;
        if (block.is_in_loop || left_scopes_.contains(id) ||
            (begin.op == Op::begin_if && differs_between_steps(begin.arguments[0])))
            block.may_be_cut = false;
        open_.push_back(block);
    }

    bool differs_between_steps(NodeId condition) const {
        const Node& node = program_.nodes[condition];
        return node.op == Op::any || (node.op == Op::bit_xor && program_.nodes[node.arguments[0]].op == Op::any);
    }

    /// Of arithmetic, which a lookup or the end of the program follows.
    void end_stretch(bool at_lookup) {
        if (operations_ >= arithmetic_worth_a_region && stretch_first_) {
            cuts_[*stretch_first_] = follows_lookup_;
            cuts_[stretch_past_] = at_lookup;
            latest_cut_ = stretch_past_;
        }
        operations_ = 0;
        stretch_first_.reset();
        follows_lookup_ = true;
    }

    /// Only where a cut parts the index from the load does the memory have time to answer.
    void ask_ahead(const Node& load) {
        const NodeId index = load.arguments[0];
        const bool is_parted = places_[index].value_or(SIZE_MAX) < latest_cut_;
        if (is_parted && std::bit_cast<TexelLoad>(load.immediate).neighbors == TexelLoad::Neighbors::distant)
            prefetches_.emplace(
                index, Node{.op = Op::prefetch, .subject = load.subject, .arguments = {index}, .varying = true});
    }

    Program& program_;
    std::vector<std::optional<size_t>> places_; ///< By node, for the arithmetic that a cut may follow.
    std::vector<bool> cuts_;                    ///< By the place that they come before.
    size_t latest_cut_ = 0;
    std::multimap<NodeId, Node> prefetches_; ///< By their index, which they follow.
    std::set<NodeId> left_scopes_;
    std::vector<Block> open_ = std::vector<Block>(1);

    // The stretch of arithmetic since the last lookup.
    uint32_t operations_ = 0;
    std::optional<size_t> stretch_first_;
    size_t stretch_past_ = 0;
    bool follows_lookup_ = false;
};

} // namespace

void arrange_lookups(Program& program) {
    // Cuts would change the order in which lanes reach their atomics.
    if (std::ranges::none_of(program.order, [&](NodeId id) { return program.nodes[id].op == Op::atomic; }))
        Arranger(program).run();
}

} // namespace verso::jit
