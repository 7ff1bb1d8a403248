#pragma once

#include "test_shaders.h"

#include <array>

namespace verso {

inline Shader shader(std::string_view name) { return test_shaders().shader(name).value(); }

/// The constants of quad.vert. The default covers the target.
struct Quad {
    std::array<float, 4> center{0, 0, 0.5f, 1}, right{1, 0, 0, 0}, down{0, -1, 0, 0};
    uint32_t id = 0;
    float alpha = 1, hole = 0;
};

} // namespace verso
