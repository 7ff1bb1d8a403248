// The suite itself: that it can fail, and fails under the right name.
#include <verso/conformance/suite.h>

#include "faulty_driver.h"

#include <gtest/gtest.h>

#include <set>

namespace verso::conformance {
namespace {

Task<Result<Device>> open_with(Fault fault, DeviceOptions options) { co_return open_faulty_device(fault, options); }

Outcome run_with(Fault fault, const std::string& check, Options options = {}) {
    options.checks.only = {check};
    options.open = [fault](DeviceOptions device) { return open_with(fault, std::move(device)); };
    const std::vector<Outcome> outcomes = run(options);
    EXPECT_EQ(outcomes.size(), 1);
    return outcomes.at(0);
}

void expect_caught(Fault fault, const std::string& check) {
    const Outcome sound = run_with(Fault::none, check), faulty = run_with(fault, check);
    EXPECT_EQ(sound.verdict, Verdict::pass) << sound.reason;
    EXPECT_EQ(faulty.verdict, Verdict::fail);
    EXPECT_TRUE(faulty.reason.starts_with("pixel (") || faulty.reason.find(": pixel (") != std::string::npos)
        << faulty.reason;
}

TEST(Suite, CatchesFlippedRows) { expect_caught(Fault::flipped_rows, "readback.starts_at_the_top_row"); }
TEST(Suite, CatchesSwappedRedAndBlue) {
    expect_caught(Fault::swapped_red_and_blue, "readback.gives_red_first_from_rgba_and_bgra");
}
TEST(Suite, CatchesALateCopy) { expect_caught(Fault::late_copy, "readback.sees_the_frame_before"); }
TEST(Suite, CatchesSwappedFaces) { expect_caught(Fault::swapped_faces, "cubes.faces_come_in_order"); }
TEST(Suite, CatchesAMirroredFace) { expect_caught(Fault::mirrored_face, "cubes.no_face_is_mirrored"); }
TEST(Suite, CatchesSwappedLevels) { expect_caught(Fault::swapped_levels, "cubes.levels_come_in_order"); }
TEST(Suite, CatchesALeakedScissor) {
    expect_caught(Fault::leaked_scissor, "passes.a_scissor_does_not_outlast_its_pass");
}

TEST(Suite, TellsTheFaultsOfACubeApart) {
    EXPECT_EQ(run_with(Fault::mirrored_face, "cubes.faces_come_in_order").verdict, Verdict::pass);
    EXPECT_EQ(run_with(Fault::swapped_faces, "cubes.levels_come_in_order").verdict, Verdict::pass);
    EXPECT_EQ(run_with(Fault::swapped_levels, "cubes.no_face_is_mirrored").verdict, Verdict::pass);
}

TEST(Suite, UnderValidationEvenALastMessageFailsItsCheck) {
    const Outcome outcome =
        run_with(Fault::driver_message, "readback.starts_at_the_top_row", {.device = {.driver_validation = true}});
    EXPECT_EQ(outcome.verdict, Verdict::fail);
    EXPECT_EQ(outcome.reason, "the driver says: an object was leaked");
}

TEST(Suite, ADeviceThatNeverAnswersFailsInTime) {
    const Outcome outcome =
        run_with(Fault::never_done, "readback.starts_at_the_top_row", {.timeout = std::chrono::seconds(0)});
    EXPECT_EQ(outcome.verdict, Verdict::fail);
    EXPECT_EQ(outcome.reason, "no answer after 0 s");
}

TEST(Suite, ADeviceThatDoesNotOpenFails) {
    const std::vector<Outcome> outcomes =
        run({.device = {.backend = Backend::soft, .require_hardware = true}, .checks = {{"top_row"}}});
    EXPECT_EQ(outcomes.at(0).verdict, Verdict::fail);
}

TEST(Suite, HasAtLeast150ChecksOfDistinctNames) {
    const std::vector<std::string> names = check_names();
    EXPECT_GE(names.size(), 150);
    EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size());
}

} // namespace
} // namespace verso::conformance
