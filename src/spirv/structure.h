#pragma once

#include "spirv/module.h"

namespace verso::spirv {

/// A node of the control-flow graph.
struct BasicBlock {
    std::vector<Instruction> phis, instructions;
    Instruction merge; ///< OpNop if it heads no construct.
    Instruction terminator;
};

struct Function {
    Id entry = 0;
    std::map<Id, BasicBlock> blocks;
};

/// Turns the graph into a tree, by following its merge instructions. Refuses a graph that is not structured.
Block structure(const Function& function);

} // namespace verso::spirv
