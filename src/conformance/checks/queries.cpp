// Occlusion and timestamp queries.
#include "conformance/check.h"

#include <cstring>

namespace verso::conformance {
namespace {

using Answers = std::vector<uint64_t>;

Task<Answers> answers(Trial& t, const QuerySetHandle& set, uint32_t first, uint32_t count) {
    Blob bytes = co_await t.bytes(t.device.read_queries(set, first, count));
    t.expect_equal(bytes.size(), count * sizeof(uint64_t), "the length");
    Answers result(count);
    std::memcpy(result.data(), bytes.data(), std::min(bytes.size(), count * sizeof(uint64_t)));
    co_return result;
}

/// Draws against a depth of 0.5.
void ask(Trial& t, const QuerySetHandle& set, const std::vector<Draw>& draws) {
    Texture depth = t.target(canvas, Format::depth32f), target = t.target();
    t.render({.color = onto(target).color, .depth = {depth, 0.5f}, .occlusion = set}, draws);
}

PipelineHandle tester(Trial& t, std::string_view fragment = "plain.frag") {
    return t.pipeline({.fragment = shader(fragment), .depth = {Format::depth32f, Compare::less, false}});
}

Task<void> occlusion_answers_yes_or_no(Trial& t) {
    QuerySet set = t.device.create_query_set({.count = 7}).value();
    PipelineHandle pipeline = tester(t);
    Mesh near = t.mesh(cover(red, 0.25f));
    ask(t, set,
        {{.pipeline = pipeline, .mesh = near, .query = 0},
         {.pipeline = pipeline, .mesh = t.mesh(cover(red, 0.75f)), .query = 1},
         {.pipeline = pipeline, .mesh = near},
         {.pipeline = pipeline, .mesh = near, .scissor = Region{7, 3, 1, 1}, .query = 3},
         {.pipeline = pipeline, .mesh = t.mesh(box(9, 0, 12, 4, red)), .query = 4},
         {.pipeline = tester(t, "cutout.frag"), .mesh = near, .scissor = Region{0, 0, 4, 4}, .query = 5},
         {.pipeline = t.pipeline({.color = {{.write_mask = 0}}, .depth = {Format::depth32f}}),
          .mesh = near,
          .query = 6}});
    Answers expected{1, 0, 0, 1, 0, 0, 1};
    co_await t.expect_read(t.device.read_queries(set, 0, 7), bytes_of(expected));
    co_await t.expect_read(t.device.read_queries(set, 3, 2), bytes_of(expected).subspan(24, 16));
}

Task<void> adjacent_draws_share_a_query(Trial& t) {
    QuerySet set = t.device.create_query_set({.count = 2}).value();
    Draw seen{.pipeline = tester(t), .mesh = t.mesh(cover(red, 0.25f)), .query = 1}, hidden = seen;
    hidden.mesh = t.mesh(cover(red, 0.75f));
    ask(t, set, {hidden, seen, hidden});
    Answers expected{0, 1};
    co_await t.expect_read(t.device.read_queries(set, 0, 2), bytes_of(expected));
}

Task<void> a_query_asked_again_keeps_both_answers_in_order(Trial& t) {
    QuerySet set = t.device.create_query_set({}).value();
    PipelineHandle pipeline = tester(t);
    std::array<Readback, 4> reads;
    for (size_t round = 0; round < 4; ++round) {
        ask(t, set, {{.pipeline = pipeline, .mesh = t.mesh(cover(red, round % 2 ? 0.25f : 0.75f)), .query = 0}});
        reads[round] = t.device.read_queries(set, 0, 1).value();
    }
    set = {};
    for (uint64_t round = 0; round < 4; ++round) {
        uint64_t expected = round % 2;
        co_await t.expect_read(std::move(reads[round]), bytes_of(expected));
    }
}

void wrong_queries_are_refused(Trial& t) {
    QuerySet set = t.device.create_query_set({.count = 2}).value();
    Texture target = t.target();
    Draw draw{.pipeline = t.pipeline(), .mesh = t.mesh(cover(red)), .query = 2};
    t.expect_error(t.try_render(onto(target), {draw}), ErrorCode::missing_binding);
    t.expect_error(t.try_render({.color = onto(target).color, .occlusion = set}, {draw}), ErrorCode::bad_range);
    t.expect_error(t.device.read_queries(set, 1, 2), ErrorCode::bad_range);
    t.expect_error(t.device.read_queries(set, UINT32_MAX, 2), ErrorCode::bad_range);
    t.expect_error(t.device.write_timestamp(set, 0), ErrorCode::invalid_argument);
}

Task<void> timestamps_count_nanoseconds(Trial& t) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::nanoseconds pause = std::chrono::milliseconds(5);
    QuerySet set = t.device.create_query_set({.type = QueryType::timestamp, .count = 4}).value();
    Clock::time_point start = Clock::now();
    t.device.write_timestamp(set, 0).value();
    t.clear(t.target(), red);
    t.device.write_timestamp(set, 1).value();
    co_await t.bytes(t.device.work_done());
    for (Clock::time_point until = Clock::now() + pause; Clock::now() < until;) co_await t.next_step();
    t.device.write_timestamp(set, 2).value();
    Answers stamps = co_await answers(t, set, 0, 4);
    std::chrono::nanoseconds elapsed = Clock::now() - start;

    t.expect(stamps[0] <= stamps[1] && stamps[1] < stamps[2], "time not to run backward");
    t.expect(stamps[2] - stamps[1] >= uint64_t(pause.count() / 2), "the pause to show");
    t.expect(stamps[2] - stamps[0] <= uint64_t(elapsed.count() * 2), "no more time than passed on the host");
    t.expect_equal(stamps[3], 0, "a query that was never asked");
}

} // namespace

Chapter query_checks() {
    return {"queries",
            {
                VERSO_CHECK(occlusion_answers_yes_or_no, .needs = {Feature::occlusion_queries}),
                VERSO_CHECK(adjacent_draws_share_a_query, .needs = {Feature::occlusion_queries}),
                VERSO_CHECK(a_query_asked_again_keeps_both_answers_in_order, .needs = {Feature::occlusion_queries}),
                VERSO_CHECK(wrong_queries_are_refused, .needs = {Feature::occlusion_queries}),
                VERSO_CHECK(timestamps_count_nanoseconds, .needs = {Feature::timestamp_queries}),
            }};
}

} // namespace verso::conformance
