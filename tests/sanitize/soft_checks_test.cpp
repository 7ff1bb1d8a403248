// The conformance suite on the rasterizer, without the rest of the `verso` program for a sanitizer to compile.
#include <verso/conformance/suite.h>

#include <gtest/gtest.h>

namespace verso::conformance {
namespace {

TEST(SoftChecks, AllPassOnSeveralThreads) {
    const std::vector<Outcome> outcomes = run({.device = {.backend = Backend::soft, .threads = 3}});
    EXPECT_FALSE(outcomes.empty());
    for (const Outcome& outcome : outcomes)
        EXPECT_TRUE(outcome.verdict == Verdict::pass) << outcome.name << ": " << outcome.reason;
}

} // namespace
} // namespace verso::conformance
