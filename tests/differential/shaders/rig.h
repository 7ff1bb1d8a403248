#pragma once

#include <verso/verso.h>

namespace verso::test {

/// What a random shader left behind: 256 exact results, 256 rough ones, and for a compute shader its other storage.
using Outcome = std::vector<uint32_t>;

/// Empty if they agree. Otherwise it says where they first differ.
std::string difference(const Outcome& a, const Outcome& b);

/// A device with all that "frame.glsl" declares. Every rig has the same data.
class Rig {
public:
    explicit Rig(Device device);

    /// `seed` chooses the constants. Throws if the device refuses anything.
    Outcome run(const Shader& shader, uint32_t seed);

private:
    Outcome draw(const Shader& shader, Bytes constants, const std::vector<Specialization>& specialization);
    Outcome dispatch(const Shader& shader, Bytes constants, const std::vector<Specialization>& specialization);

    Device device_;
    std::vector<Texture> textures_;
    std::vector<Sampler> samplers_;
    std::vector<Buffer> buffers_;
    std::vector<Binding> bindings_;
};

} // namespace verso::test
