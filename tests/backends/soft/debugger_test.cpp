// What the software back end reports with `driver_validation`.
#include <verso/compiler/compile.h>
#include <verso/verso.h>

#include <gtest/gtest.h>

namespace verso {
namespace {

using Messages = std::vector<std::string>;

constexpr std::string_view covering_triangle =
    "void main() { gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0, 1); }";
constexpr std::string_view plain_color = "layout(location = 0) out vec4 color; void main() { color = vec4(1); }";

/// The parameter is whether it draws in the background.
class Debugger : public testing::TestWithParam<bool> {
protected:
    Device open(bool validation) {
        return open_device({.backend = Backend::soft,
                            .threads = 4,
                            .draw_in_background = GetParam(),
                            .driver_validation = validation,
                            .on_driver_message = [this](std::string_view text) { heard_.emplace_back(text); }})
            .value();
    }

    Pipeline pipeline_of(std::string_view fragment, std::string_view vertex = covering_triangle) {
        return device
            .create_pipeline({.vertex = compile_glsl(vertex, Stage::vertex, "mesh.vert").value(),
                              .fragment = compile_glsl(fragment, Stage::fragment, "lit.frag").value(),
                              .color = {{Format::rgba32f}}})
            .value();
    }

    /// Submits a pass over a new target of several tiles, and returns that.
    Texture start(const Draw& draw) {
        Texture target =
            device.create_texture({.size = {300, 200}, .format = Format::rgba32f, .usage = Usage::target}).value();
        RenderPass pass = device.begin_pass({.color = {{.texture = target}}});
        pass.draw(draw);
        device.submit(std::move(pass)).value();
        return target;
    }

    Messages finish() {
        device.work_done().wait();
        return heard();
    }

    Messages draw(const PipelineHandle& pipeline, const GroupHandle& group = {}) {
        const Texture target = start({.pipeline = pipeline, .groups = {group}, .mesh = {.count = 3}});
        const Readback ticket = device.read_texels(target).value();
        ticket.wait();
        const Bytes bytes = ticket.bytes().value();
        drawn.assign(bytes.begin(), bytes.end());
        return heard();
    }

    /// With a buffer of eight numbers at slot 0.
    Messages dispatch(std::string_view source, uint32_t workgroups) {
        const ComputePipeline pipeline =
            device.create_compute_pipeline({compile_glsl(source, Stage::compute, "sum.comp").value()}).value();
        const Buffer numbers = device.create_buffer({.size = 32, .usage = Usage::storage}).value();
        device.dispatch({pipeline, {device.create_group({{{.buffer = numbers}}}).value()}, {}, workgroups}).value();
        return finish();
    }

    Messages heard() { return std::exchange(heard_, {}); }

private:
    Messages heard_;

protected:
    Device device = open(true);
    std::vector<std::byte> drawn;
};

constexpr std::string_view printing = R"(#version 450
#extension GL_EXT_debug_printf : enable
layout(location = 0) out vec4 color;
void main() {
    color = vec4(gl_FragCoord.xy / 4, 0, 1);
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (pixel == ivec2(290, 1) || pixel == ivec2(2, 150))
        for (int i = -1; i < 1; ++i) debugPrintfEXT("%d: %.2v2f at %#x, 100%%\n", i, color.xy, uint(pixel.y));
})";

TEST_P(Debugger, PrintsInTheOrderOfPixels) {
    EXPECT_EQ(draw(pipeline_of(printing)), (Messages{"lit.frag:8: pixel (290, 1): -1: 72.62, 0.38 at 0x1, 100%",
                                                     "lit.frag:8: pixel (290, 1): 0: 72.62, 0.38 at 0x1, 100%",
                                                     "lit.frag:8: pixel (2, 150): -1: 0.62, 37.62 at 0x96, 100%",
                                                     "lit.frag:8: pixel (2, 150): 0: 0.62, 37.62 at 0x96, 100%"}));
}

TEST_P(Debugger, IsSilentWhenOffAndChangesNoByte) {
    draw(pipeline_of(printing));
    const std::vector<std::byte> debugged = drawn;
    device = open(false);
    EXPECT_EQ(draw(pipeline_of(printing)), Messages{});
    EXPECT_EQ(drawn, debugged);
}

TEST_P(Debugger, PrintsFromVerticesAndInvocations) {
    const Pipeline pipeline = pipeline_of(plain_color, R"(#version 450
#extension GL_EXT_debug_printf : enable
void main() {
    gl_Position = vec4(gl_VertexIndex, gl_VertexIndex & 1, 0, 1);
    debugPrintfEXT("x is %g", gl_Position.x);
})");
    EXPECT_EQ(draw(pipeline),
              (Messages{"mesh.vert:5: vertex 0 of instance 0: x is 0", "mesh.vert:5: vertex 1 of instance 0: x is 1",
                        "mesh.vert:5: vertex 2 of instance 0: x is 2"}));
    EXPECT_EQ(dispatch(R"(#version 450
#extension GL_EXT_debug_printf : enable
layout(local_size_x = 3, local_size_y = 2) in;
void main() { if (gl_LocalInvocationIndex == 4) debugPrintfEXT("hello, %s"); })",
                       2),
              (Messages{"sum.comp:4: invocation (1, 1, 0): hello, %s", "sum.comp:4: invocation (4, 1, 0): hello, %s"}));
}

TEST_P(Debugger, CutsAFloodOfPrintsShort) {
    const Messages messages = draw(pipeline_of(R"(#version 450
#extension GL_EXT_debug_printf : enable
layout(location = 0) out vec4 color;
void main() { color = vec4(1); debugPrintfEXT("here"); })"));
    ASSERT_EQ(messages.size(), 1001);
    EXPECT_EQ(messages[0], "lit.frag:4: pixel (0, 0): here");
    EXPECT_TRUE(messages.back().starts_with("Shaders logged more than is shown")) << messages.back();
}

TEST_P(Debugger, AFloodOfPrintsHidesNoFault) {
    const Messages messages = draw(pipeline_of(R"(#version 450
#extension GL_EXT_debug_printf : enable
layout(location = 0) out vec4 color;
void main() {
    for (int i = 0; i < 100; ++i) debugPrintfEXT("%d", i);
    color = vec4(sqrt(distance(gl_FragCoord.xy, vec2(60.5)) - 0.5));
})"));
    EXPECT_TRUE(messages.back().starts_with("lit.frag:6: pixel (60, 60): `color` is NaN")) << messages.back();
}

TEST_P(Debugger, AFloodOfFaultsHidesNoPrint) {
    const Pipeline pipeline = pipeline_of(R"(#version 450
#extension GL_EXT_debug_printf : enable
layout(location = 0) out vec4 color;
void main() {
    color = vec4(sqrt(-gl_FragCoord.x));
    if (gl_PrimitiveID == 39 && gl_FragCoord.xy == vec2(60.5)) debugPrintfEXT("on top");
    if (gl_FragCoord.x > 100) discard; // So that no layer hides another.
})",
                                          R"(void main() {
    int corner = gl_VertexIndex % 3;
    gl_Position = vec4(ivec2(corner & 1, corner >> 1) * 4 - 1, 0, 1);
})");
    start({.pipeline = pipeline, .mesh = {.count = 120}});
    const Messages messages = finish();
    ASSERT_EQ(messages.size(), 2);
    EXPECT_EQ(messages[0], "lit.frag:6: pixel (60, 60): on top");
}

TEST_P(Debugger, PassesTellInTheirOrder) {
    const auto printing_after = [&](const std::string& rounds) {
        return pipeline_of("#version 450\n#extension GL_EXT_debug_printf : enable\nconst int rounds = " + rounds + R"(;
layout(location = 0) out vec4 color;
void main() {
    color = gl_FragCoord;
    for (int i = 0; i < rounds; ++i) color = sin(color);
    if (ivec2(gl_FragCoord.xy) % 100 == ivec2(0)) debugPrintfEXT("%d", rounds);
})");
    };
    const Pipeline slow = printing_after("99"), quick = printing_after("1");
    start({.pipeline = slow, .mesh = {.count = 3}});
    start({.pipeline = quick, .mesh = {.count = 3}});
    std::string last_digits;
    for (const std::string& message : finish()) last_digits += message.back();
    EXPECT_EQ(last_digits, "999999111111");
}

TEST_P(Debugger, ReportsTheFirstVertexPastItsBuffer) {
    const auto buffer_of = [&](Usage usage, const std::vector<uint32_t>& words) {
        return device.create_buffer({.usage = usage, .contents = bytes_of(words)}).value();
    };
    const Buffer three = buffer_of(Usage::vertex, {0, 0, 0});
    const auto strip = [&](Draw draw, const std::vector<uint32_t>& indices = {}) {
        const Shader vertex = compile_glsl("layout(location = 0) in float x; layout(location = 1) in float y;\n"
                                           "void main() { gl_Position = vec4(x, y, 0, 1); }",
                                           Stage::vertex, "mesh.vert")
                                  .value();
        const Pipeline pipeline =
            device
                .create_pipeline(
                    {.vertex = vertex,
                     .fragment = compile_glsl(plain_color, Stage::fragment, "lit.frag").value(),
                     .vertex_buffers = {{.attributes = {{0, VertexFormat::float32}}},
                                        {.attributes = {{1, VertexFormat::float32}}, .per_instance = true}},
                     .topology = Topology::triangle_strip,
                     .color = {{Format::rgba32f}}})
                .value();
        const Buffer index_buffer = indices.empty() ? Buffer() : buffer_of(Usage::index, indices);
        draw.pipeline = pipeline;
        draw.mesh.vertices = {three, three}, draw.mesh.indices = index_buffer;
        draw.mesh.count = uint32_t(indices.size());
        start(draw);
        return finish();
    };
    const auto past = [](const std::string& what) {
        return Messages{"mesh.vert: " + what +
                        " lies past the end of its vertex buffer. Here that reads zero; a GPU may do otherwise."};
    };
    EXPECT_EQ(strip({.instances = 3}, {0, 1, 2, UINT32_MAX, 2, 1, 0}), Messages{});
    EXPECT_EQ(strip({}, {0, 1, 7, 3}), past("vertex 3 of instance 0: `x`"));
    EXPECT_EQ(strip({.mesh = {.base_vertex = 1}}, {0, 1, 2}), past("vertex 3 of instance 0: `x`"));
    const Buffer four_times = buffer_of(Usage::indirect, {3, 4, 0, 0});
    EXPECT_EQ(strip({.indirect = four_times}), past("vertex 0 of instance 3: `y`"));

    const Buffer all = buffer_of(Usage::indirect, {3, 1, 0, 0, 0}), more = buffer_of(Usage::indirect, {3, 1, 1, 0, 0});
    EXPECT_EQ(strip({.indirect = all}, {0, 1, 2}), Messages{});
    EXPECT_EQ(strip({.indirect = more}, {0, 1, 2}),
              Messages{"mesh.vert: an indirect draw asks for 3 indices from index 1, but its buffer has 3. "
                       "Here that draws nothing; a GPU may do otherwise."});
}

TEST_P(Debugger, TracesTheFirstNanOutputToItsLineOnce) {
    const Pipeline pipeline = pipeline_of(R"(#version 450
layout(location = 0) out vec4 color;
void main() {
    float light = gl_FragCoord.y > 120 ? 270 - gl_FragCoord.x : 1;
    float root = sqrt(light);
    color = vec4(2 * root, 0, 0, 1);
})");
    EXPECT_EQ(draw(pipeline),
              Messages{"lit.frag:5: pixel (270, 120): `color` is NaN. This is where its first NaN was made or read."});
    EXPECT_EQ(draw(pipeline), Messages{});
}

TEST_P(Debugger, LeavesANanThatIsNotOutputAlone) {
    EXPECT_EQ(draw(pipeline_of(R"(layout(location = 0) out vec4 color;
void main() {
    float root = sqrt(100 - gl_FragCoord.x);
    color = vec4(isnan(root) ? 0 : root);
})")),
              Messages{});
}

TEST_P(Debugger, ReportsANanPosition) {
    const Messages messages = draw(pipeline_of(plain_color, R"(#version 450
void main() {
    gl_Position = vec4(normalize(vec3(gl_VertexIndex - 1)), 1);
})"));
    ASSERT_EQ(messages.size(), 1);
    EXPECT_TRUE(messages[0].starts_with("mesh.vert:3: vertex 1 of instance 0: gl_Position is NaN")) << messages[0];
}

TEST_P(Debugger, TracesAStoredNanToItsLine) {
    const std::string start = R"(#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Numbers { float numbers[]; };
void main() {
    float root = sqrt(4.5 - gl_GlobalInvocationID.x);
    numbers[gl_GlobalInvocationID.x] = )";
    EXPECT_EQ(dispatch(start + "isnan(root) ? 0 : root; }", 1), Messages{});
    EXPECT_EQ(dispatch(start + "root + 1; }", 1),
              Messages{"sum.comp:5: invocation (5, 0, 0): a NaN is stored in a buffer or an image. This is where its "
                       "first NaN was made or read."});
}

TEST_P(Debugger, ReportsANanThatIsStoredInAnImage) {
    const Texture image =
        device.create_texture({.size = {300, 200}, .format = Format::r32f, .usage = Usage::storage}).value();
    const Messages messages = draw(pipeline_of(R"(#version 450
layout(binding = 0, r32f) uniform writeonly image2D roots;
layout(location = 0) out vec4 color;
void main() {
    imageStore(roots, ivec2(gl_FragCoord.xy), vec4(sqrt(100 - gl_FragCoord.x)));
    color = vec4(1);
})"),
                                   device.create_group({{{.texture = image}}}).value());
    ASSERT_EQ(messages.size(), 1);
    EXPECT_TRUE(messages[0].starts_with("lit.frag:5: pixel (100, 0): a NaN is stored")) << messages[0];
}

void expect_out_of_range(const Messages& messages, const std::string& place) {
    ASSERT_EQ(messages.size(), 1);
    EXPECT_TRUE(messages[0].starts_with(place + ": an index or a texel is out of range")) << messages[0];
}

TEST_P(Debugger, ReportsTheFirstAccessPastABufferOrAnArray) {
    const auto with = [](const std::string& statement) {
        return "#version 450\nlayout(local_size_x = 4) in;\nlayout(binding = 0) buffer B { uint numbers[]; };\n"
               "shared uint common_four[4];\n"
               "void main() { uint i = gl_GlobalInvocationID.x; uint own[3] = uint[](1, i, 3);\n" +
               statement + "}";
    };
    EXPECT_EQ(dispatch(with("if (i < 8) numbers[i] = own[i % 3];"), 9), Messages{});
    expect_out_of_range(dispatch(with("numbers[i] = 1;"), 9), "sum.comp:6: invocation (8, 0, 0)");
    expect_out_of_range(dispatch(with("numbers[0] = numbers[2 * i];"), 9), "sum.comp:6: invocation (4, 0, 0)");
    expect_out_of_range(dispatch(with("atomicAdd(numbers[i + 2], 1);"), 9), "sum.comp:6: invocation (6, 0, 0)");
    expect_out_of_range(dispatch(with("numbers[0] = own[i];"), 1), "sum.comp:6: invocation (3, 0, 0)");
    expect_out_of_range(dispatch(with("common_four[i] = 1; barrier(); numbers[i % 4] = common_four[0];"), 2),
                        "sum.comp:6: invocation (4, 0, 0)");
}

TEST_P(Debugger, ReportsTheFirstFetchPastATexture) {
    const Texture small = device.create_texture({.size = {300, 170}}).value();
    const Sampler sampler = device.create_sampler({}).value();
    const Group group = device.create_group({{{.texture = small, .sampler = sampler}}}).value();
    expect_out_of_range(draw(pipeline_of(R"(#version 450
layout(binding = 0) uniform sampler2D small;
layout(location = 0) out vec4 color;
void main() {
    color = texture(small, gl_FragCoord.xy);
    color += texelFetch(small, ivec2(gl_FragCoord.xy), 0);
})"),
                             group),
                        "lit.frag:6: pixel (0, 170)");
}

TEST_P(Debugger, ReportsTheFirstTicketThatIsReadAndWasNeverAsked) {
    const Buffer buffer = device.create_buffer({.size = 16, .usage = Usage::readback}).value();
    const Readback earlier = device.read_buffer(buffer, 0, 16).value(),
                   waited_for = device.read_buffer(buffer, 0, 16).value();
    waited_for.wait();
    EXPECT_TRUE(earlier.bytes() && waited_for.bytes());
    EXPECT_EQ(heard(), Messages{});

    for (int i = 0; i < 2; ++i) (void)device.read_buffer(buffer, 0, 8).value().bytes();
    const Messages messages = heard();
    ASSERT_EQ(messages.size(), 1);
    EXPECT_TRUE(messages[0].starts_with(
        "The bytes of the device's read 3, of 8 bytes, were taken from a ticket that was never asked"))
        << messages[0];
}

INSTANTIATE_TEST_SUITE_P(Soft, Debugger, testing::Bool(),
                         [](const auto& info) { return info.param ? "InBackground" : "InSubmit"; });

} // namespace
} // namespace verso
