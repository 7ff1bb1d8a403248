#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace verso::gles {

/// Waking a thread takes longer than a small frame does, so each side of the GL thread looks for a while before it
/// sleeps. Gives whether the condition came true.
template <class Condition>
bool spin_until(const Condition& condition, std::chrono::nanoseconds timeout = std::chrono::nanoseconds::max()) {
    using namespace std::chrono;
    const auto deadline = steady_clock::now() + std::min<nanoseconds>(timeout, microseconds(100));
    while (!condition()) {
        if (steady_clock::now() >= deadline) return false;
        std::this_thread::yield();
    }
    return true;
}

} // namespace verso::gles
