// What the live tests and the benchmark share: a heavy frame, and the page's event loop.
#pragma once

#include <verso/kit/picker.h>
#include <verso/verso.h>

namespace verso::test {

/// Fills `ids` with the frame's number, slowly.
class Load {
public:
    explicit Load(Device& device);

    void draw(uint32_t number, uint32_t steps);
    PickFrame frame() const;

    Texture ids, depth;

private:
    Device& device_;
    Pipeline pipeline_;
};

/// Resumes in the next animation frame.
struct NextFrame : std::suspend_always {
    void await_suspend(std::coroutine_handle<> coroutine);
};

/// Each prints a line for each result.
Task<> run_live_tests(Backend backend);
Task<> time_picks(Backend backend);

} // namespace verso::test
