// tests.html?JOB&BACKEND[&FILTER...], where JOB is conformance, live or pick-times. The last line printed is "done".
#include "load.h"

#include <verso/conformance/suite.h>

#include <emscripten/eventloop.h>
#include <fmt/core.h>

#include <cstdio>

namespace verso::test {
namespace {

/// Resumes once the browser has had a turn.
struct NextTurn : std::suspend_always {
    void await_suspend(std::coroutine_handle<> coroutine) {
        const auto resume = [](void* address) { std::coroutine_handle<>::from_address(address).resume(); };
        emscripten_set_timeout(resume, 0, coroutine.address());
    }
};

Task<> run_conformance(Backend backend, std::vector<std::string> filters) {
    const auto print = [](const conformance::Outcome& outcome) {
        std::puts(fmt::format("{} {} {}", name_of(outcome.verdict), outcome.name, outcome.reason).c_str());
    };
    conformance::Runner runner({.device = {.backend = backend, .driver_validation = true},
                                .checks = {.only = std::move(filters)},
                                .on_outcome = print});
    while (runner.step()) co_await NextTurn();
}

Task<> run(std::vector<std::string> arguments) {
    try {
        const Backend backend = arguments.at(1) == "webgpu" ? Backend::webgpu : Backend::gles;
        if (arguments[0] == "conformance") co_await run_conformance(backend, {arguments.begin() + 2, arguments.end()});
        if (arguments[0] == "live") co_await run_live_tests(backend);
        if (arguments[0] == "pick-times") co_await time_picks(backend);
    } catch (const std::exception& error) {
        std::printf("fail %s\n", error.what());
    }
    std::puts("done");
}

} // namespace
} // namespace verso::test

int main(int count, char** words) { static const verso::Task<> task = verso::test::run({words + 1, words + count}); }
