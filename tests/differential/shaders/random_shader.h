#pragma once

#include <verso/bundle/shader.h>

#include <functional>
#include <string>

namespace verso::test {

/// A use of a rule: its text, with a child between each two pieces.
struct Phrase {
    char symbol = 's';
    char width = '1';
    std::vector<std::string> pieces{""};
    std::vector<Phrase> children;
};

/// The same for a seed on every machine.
struct RandomShader {
    explicit RandomShader(uint32_t seed);

    /// It includes "frame.glsl".
    std::string source() const;

    /// Makes it as small as it can be while `still_fails`.
    void shrink(const std::function<bool(const RandomShader&)>& still_fails);

    uint32_t seed;
    Stage stage;
    Phrase root;
};

} // namespace verso::test
