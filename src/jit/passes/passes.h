// From the program of one invocation to one that runs many in step.
#pragma once

#include "jit/program/program.h"

namespace verso::jit {

/// Removes what has no effect, and narrows each load to the channels that are used.
void prune(Program& program);

/// Where lanes part ways. The vectors are indexed by node.
struct Divergence {
    /// For a scope: some lanes leave it while others stay. For a loop: lanes may run it a different number of times.
    /// For a `leave`: it is such a parting. For a `set`: other lanes must keep their value.
    std::vector<bool> partial;
    /// For a partial `leave`: it is taken by all the lanes that are left in the innermost partial loop.
    std::vector<bool> empties_loop;
    /// Every running lane gets here.
    std::vector<bool> converged;
    /// For a construct: the scopes around it for which some of its lanes leave.
    std::vector<std::vector<NodeId>> escapes;
};

/// Also settles which nodes and variables vary.
Divergence find_divergence(Program& program);

/// Replaces divergent control flow by masks. Every branch that remains is uniform.
void mask(Program& program, const Divergence& divergence);

/// For a masked program. Parts its lookups from long arithmetic with barriers, and adds prefetches.
void arrange_lookups(Program& program);

} // namespace verso::jit
