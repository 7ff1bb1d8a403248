// A script is a list of seeds. Each stands for one valid call on a fixed cast of resources, whatever came before it, so
// any part of a script is a script too, and shrinking one is only deleting from it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace verso::streams {

struct Step {
    uint32_t seed;
    std::vector<uint32_t> draws; ///< Used if the step turns out to be a pass.
};

struct Script {
    uint32_t seed; ///< Sets the resources' sizes and first contents.
    std::vector<Step> steps;
};

Script random_script(uint32_t seed, size_t steps);

/// Deletes steps and draws until none can go without the script ceasing to fail.
Script shrink(Script script, const std::function<bool(const Script&)>& fails);

/// The same numbers from every standard library, which <random>'s distributions do not give.
class Dice {
public:
    explicit Dice(uint32_t seed) : state_(seed) {}

    uint32_t next();
    uint32_t below(size_t limit) { return uint32_t(next() % limit); }
    bool one_in(uint32_t odds) { return below(odds) == 0; }
    template <class Enum>
    Enum up_to(Enum last) {
        return Enum(below(size_t(last) + 1));
    }

private:
    uint64_t state_;
};

} // namespace verso::streams
