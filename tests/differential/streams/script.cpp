#include "script.h"

namespace verso::streams {
namespace {

/// Tries deleting runs of the list that `items` finds in a script, from long runs down to single ones.
bool thin_out(Script& script, const auto& items, const std::function<bool(const Script&)>& fails) {
    const size_t before = items(script).size();
    for (size_t run = before; run > 0; run /= 2)
        for (size_t first = 0; first + run <= items(script).size();) {
            Script shorter = script;
            items(shorter).erase(items(shorter).begin() + first, items(shorter).begin() + first + run);
            if (fails(shorter))
                script = std::move(shorter);
            else
                first += run;
        }
    return items(script).size() < before;
}

} // namespace

// Steele, Lea and Flood's SplitMix64.
uint32_t Dice::next() {
    uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return uint32_t((mixed ^ mixed >> 31) >> 32);
}

Script random_script(uint32_t seed, size_t steps) {
    Dice dice(seed);
    Script script{dice.next(), std::vector<Step>(steps)};
    for (Step& step : script.steps) {
        step.seed = dice.next();
        step.draws.resize(dice.below(5));
        for (uint32_t& draw : step.draws) draw = dice.next();
    }
    return script;
}

Script shrink(Script script, const std::function<bool(const Script&)>& fails) {
    for (bool shrank = true; shrank;) {
        shrank = thin_out(script, [](Script& in) -> auto& { return in.steps; }, fails);
        for (size_t step = 0; step < script.steps.size(); ++step)
            shrank |= thin_out(script, [step](Script& in) -> auto& { return in.steps[step].draws; }, fails);
    }
    return script;
}

} // namespace verso::streams
