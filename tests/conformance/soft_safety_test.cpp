// What the software back end promises beyond the others: no valid shader reaches outside its resources, or hangs.
#include <verso/compiler/compile.h>
#include <verso/verso.h>

#include <gtest/gtest.h>

namespace verso {
namespace {

using Numbers = std::vector<uint32_t>;

class SoftSafety : public testing::Test {
protected:
    Result<void> dispatch(const std::string& source, std::vector<Binding> bindings) {
        const Shader shader =
            compile_glsl("#version 450\nlayout(local_size_x = 4) in;\n" + source, Stage::compute).value();
        return device.dispatch({.pipeline = device.create_compute_pipeline({shader}).value(),
                                .groups = {device.create_group({std::move(bindings)}).value()}});
    }

    Buffer storage(const Numbers& numbers) {
        return device.create_buffer({.usage = Usage::storage | Usage::readback, .contents = bytes_of(numbers)}).value();
    }

    static Numbers numbers_of(Result<Readback> read) {
        Numbers numbers(read.value().bytes().value().size() / 4);
        read->copy_to(mutable_bytes_of(numbers)).value();
        return numbers;
    }

    int losses = 0;
    Device device = open_device({.backend = Backend::soft,
                                 .shader_timeout = std::chrono::milliseconds(300),
                                 .on_lost = [this](const Error&) { ++losses; }})
                        .value();
    // Just past a binding of four, and then so far that a 32-bit byte offset would wrap back into it.
    Buffer places = storage({4, 0x40000000, 0x80000001, 0xffffffff});
};

TEST_F(SoftSafety, ReadsOutsideABindingGiveZeroAndWritesAreDropped) {
    const Buffer data = storage(Numbers(8, 7));
    dispatch(R"(layout(binding = 0) buffer Places { uint places[]; };
                layout(binding = 1) buffer Data { uint data[]; };
                void main() {
                    uint at = places[gl_LocalInvocationIndex];
                    places[gl_LocalInvocationIndex] = data[at] + atomicAdd(data[at], 1);
                    data[at] = 99;
                })",
             {{.slot = 0, .buffer = places}, {.slot = 1, .buffer = data, .size = 16}})
        .value();
    EXPECT_EQ(numbers_of(device.read_buffer(places, 0, 16)), Numbers(4, 0));
    EXPECT_EQ(numbers_of(device.read_buffer(data, 0, 32)), Numbers(8, 7));
}

TEST_F(SoftSafety, TexelsOutsideAnImageGiveZeroAndWritesAreDropped) {
    const Numbers sevens(16, 7);
    const auto filled = [&](Usage usage) {
        return device
            .create_texture_from_pixels(
                {.size = {4, 4}, .format = Format::r32ui, .pixels = bytes_of(sevens), .usage = usage})
            .value();
    };
    const Texture image = filled(Usage::storage), texture = filled(Usage::sampled);
    dispatch(R"(layout(binding = 0) buffer Places { int places[]; };
                layout(binding = 1, r32ui) uniform uimage2D image;
                layout(binding = 2) uniform usampler2D source;
                void main() {
                    int at = places[gl_LocalInvocationIndex];
                    places[gl_LocalInvocationIndex] = int(imageLoad(image, ivec2(at, 1)).r +
                        texelFetch(source, ivec2(1, at), 0).r + texelFetch(source, ivec2(0), at).r);
                    imageStore(image, ivec2(at, 1), uvec4(99));
                })",
             {{.slot = 0, .buffer = places}, {.slot = 1, .texture = image}, {.slot = 2, .texture = texture}})
        .value();
    EXPECT_EQ(numbers_of(device.read_buffer(places, 0, 16)), Numbers(4, 0));
    EXPECT_EQ(numbers_of(device.read_texels(image)), sevens);
}

TEST_F(SoftSafety, LocalAndSharedArraysAreBoundedToo) {
    dispatch(R"(layout(binding = 0) buffer Places { uint places[]; };
                shared uint everyones[4];
                void main() {
                    uint i = gl_LocalInvocationIndex, at = places[i], mine[4] = uint[](1, 1, 1, 1);
                    everyones[i] = 10;
                    barrier();
                    mine[at] = everyones[at] = 99;
                    barrier();
                    places[i] = mine[i] + everyones[i] + mine[at] + everyones[at];
                })",
             {{.buffer = places}})
        .value();
    EXPECT_EQ(numbers_of(device.read_buffer(places, 0, 16)), Numbers(4, 11));
}

TEST_F(SoftSafety, AnEndlessShaderLosesTheDevice) {
    std::ignore = dispatch(R"(layout(binding = 0) buffer Places { uint places[]; };
                              void main() { while (places[0] != 0) ++places[1]; })",
                           {{.buffer = places}});
    const Readback ticket = device.read_buffer(places, 0, 16).value();
    ASSERT_FALSE(ticket.bytes());
    EXPECT_EQ(ticket.bytes().error().code, ErrorCode::device_lost);
    device.poll();
    EXPECT_EQ(losses, 1);
}

} // namespace
} // namespace verso
