// A fake device, and the few resources that most tests of core need.
#pragma once

#include "core_test_shaders.h"

#include <verso/backends/fake.h>
#include <verso/core/task.h>

#include <gtest/gtest.h>

#include <algorithm>

namespace verso {

inline void PrintTo(ErrorCode code, std::ostream* out) { *out << name_of(code); }

namespace test {

using Lines = std::vector<std::string>;
using ByteVector = std::vector<std::byte>;

constexpr ErrorCode no_error{};
inline constexpr std::array all_manners{FakeManner::plain, FakeManner::vulkan, FakeManner::webgpu, FakeManner::webgl};
inline constexpr std::array<float, 4> white{1, 1, 1, 1};

template <class T>
ErrorCode code_of(const Result<T>& result) {
    return result ? no_error : result.error().code;
}

inline Shader shader(std::string_view name) { return core_test_shaders().shader(name).value(); }

inline PipelineDesc pipeline_desc(std::string_view fragment = "tint.frag") {
    return {.vertex = shader("mesh.vert"),
            .fragment = shader(fragment),
            .vertex_buffers = {{.attributes = {{}}}},
            .label = fragment};
}

struct OnFake {
    explicit OnFake(const FakeOptions& fake_options = {}, const DeviceOptions& options = {})
        : fake(fake_options), device(fake.open(options).value()) {}

    Texture target(Size size = {4, 4}, Format format = Format::rgba8, std::string_view label = "target") {
        return device
            ->create_texture({.size = size, .format = format, .usage = Usage::target | Usage::sampled, .label = label})
            .value();
    }

    Buffer buffer(Usage usage, uint64_t size = 1024, std::string_view label = "buffer") {
        return device->create_buffer({.size = size, .usage = usage, .label = label}).value();
    }

    Result<void> clear(const TextureHandle& texture) {
        return device->submit(device->begin_pass({.color = {{.texture = texture, .clear = Color{}}}}));
    }

    Result<void> draw(const TextureHandle& texture, const Draw& draw) {
        RenderPass pass = device->begin_pass({.color = {{.texture = texture}}});
        pass.draw(draw);
        return device->submit(std::move(pass));
    }

    /// The commands since the last call that contain `word`.
    Lines commands(std::string_view word = "") {
        device->flush();
        Lines lines = fake.take_commands();
        std::erase_if(lines, [&](const std::string& line) { return line.find(word) == std::string::npos; });
        return lines;
    }

    Fake fake;
    std::optional<Device> device;
};

/// The first word of a ticket's bytes.
inline uint32_t word_of(const Readback& ticket) {
    uint32_t word = 0;
    std::copy_n(ticket.bytes().value().data(), sizeof word, mutable_bytes_of(word).data());
    return word;
}

} // namespace test
} // namespace verso
