#include <verso/interop/gl.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl32.h>
#include <gtest/gtest.h>

#include <numeric>
#include <thread>

namespace verso {
namespace {

using Pixels = std::vector<uint32_t>;
constexpr Size size{5, 3};

Pixels numbered(uint32_t first = 0xff000001) {
    Pixels pixels(size.width * size.height);
    std::iota(pixels.begin(), pixels.end(), first);
    return pixels;
}

Pixels turned_over(const Pixels& pixels) {
    Pixels turned;
    for (auto row = pixels.end(); row != pixels.begin(); row -= size.width)
        turned.insert(turned.end(), row - size.width, row);
    return turned;
}

Pixels pixels_of(const Result<Readback>& ticket) {
    ticket.value().wait();
    Pixels pixels(ticket->bytes().value().size() / 4);
    ticket->copy_to(mutable_bytes_of(pixels)).value();
    return pixels;
}

GLuint generated(void (*generate)(GLsizei, GLuint*)) {
    GLuint name = 0;
    generate(1, &name);
    return name;
}

/// A host, on OpenGL ES or on desktop OpenGL. One library dispatches the calls of both.
class GlAdoption : public testing::TestWithParam<EGLenum> {
protected:
    void SetUp() override {
        const auto query = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
        EGLDeviceEXT adapter = nullptr;
        EGLint count = 0;
        if (!query || !query(1, &adapter, &count) || count == 0) GTEST_SKIP() << "EGL lists no device.";
        display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, adapter, nullptr);
        eglInitialize(display_, nullptr, nullptr);
        eglBindAPI(GetParam());
        const bool desktop = GetParam() == EGL_OPENGL_API;
        const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, desktop ? 4 : 3, EGL_CONTEXT_MINOR_VERSION,
                                  desktop ? 3 : 2, EGL_NONE};
        context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
        ASSERT_TRUE(eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_));
    }

    void TearDown() override {
        if (!context_) return;
        EXPECT_EQ(glGetError(), GLenum(GL_NO_ERROR));
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(display_, context_);
    }

    static GLuint host_texture(GLenum format, GLenum type, const void* texels) {
        const GLuint name = generated(glGenTextures);
        glBindTexture(GL_TEXTURE_2D, name);
        glTexStorage2D(GL_TEXTURE_2D, 1, format, size.width, size.height);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size.width, size.height, GL_RGBA, type, texels);
        return name;
    }

    static GLuint bind_multisampled_framebuffer(GLenum format) {
        const GLuint color = generated(glGenRenderbuffers), framebuffer = generated(glGenFramebuffers);
        glBindRenderbuffer(GL_RENDERBUFFER, color);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, format, size.width, size.height);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
        return framebuffer;
    }

    /// Each of these would spoil a read or a draw that inherited it.
    static void set_awkward_state() {
        for (const GLenum name : {GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH}) glPixelStorei(name, 17);
        for (const GLenum name : {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT}) glPixelStorei(name, 8);
        for (const GLenum name : {GL_PACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS}) glPixelStorei(name, 1);
        for (const GLenum capability : switches) glEnable(capability);
        glScissor(1, 1, 1, 1);
        glViewport(2, 2, 7, 7);
        glCullFace(GL_FRONT_AND_BACK);
        glDepthMask(GL_FALSE);
        glStencilFuncSeparate(GL_BACK, GL_NEVER, 0, 3);
        glBlendFunc(GL_ZERO, GL_ONE);
        glBlendFunci(1, GL_ONE, GL_ONE);
        glColorMaski(0, GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
        glBindFramebuffer(GL_FRAMEBUFFER, generated(glGenFramebuffers));
        glBindVertexArray(generated(glGenVertexArrays));
        for (const GLenum target : {GL_PIXEL_PACK_BUFFER, GL_PIXEL_UNPACK_BUFFER, GL_COPY_WRITE_BUFFER})
            glBindBuffer(target, generated(glGenBuffers));
        glBindSampler(0, generated(glGenSamplers));
        glActiveTexture(GL_TEXTURE3);
    }

    static std::vector<GLint> state() {
        std::vector<GLint> values;
        const auto note = [&](GLenum name) {
            values.resize(values.size() + 4);
            glGetIntegerv(name, &values[values.size() - 4]);
        };
        // clang-format off
        for (const GLenum name : {
                 GL_PACK_ROW_LENGTH, GL_UNPACK_ROW_LENGTH, GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT, GL_PACK_SKIP_ROWS,
                 GL_UNPACK_SKIP_PIXELS, GL_SCISSOR_BOX, GL_VIEWPORT, GL_CULL_FACE_MODE, GL_FRONT_FACE,
                 GL_DEPTH_WRITEMASK, GL_STENCIL_BACK_FUNC, GL_BLEND_DST_RGB, GL_COLOR_WRITEMASK, GL_CURRENT_PROGRAM,
                 GL_READ_FRAMEBUFFER_BINDING, GL_DRAW_FRAMEBUFFER_BINDING, GL_VERTEX_ARRAY_BINDING,
                 GL_PIXEL_PACK_BUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER_BINDING, GL_COPY_WRITE_BUFFER_BINDING,
                 GL_ACTIVE_TEXTURE})
            note(name);
        // clang-format on
        const auto active = GLenum(values[values.size() - 4]);
        for (const GLenum capability : switches) values.push_back(glIsEnabled(capability));
        glGetIntegeri_v(GL_BLEND_SRC_RGB, 1, &values.emplace_back());
        glActiveTexture(GL_TEXTURE0);
        for (const GLenum name : {GL_TEXTURE_BINDING_2D, GL_SAMPLER_BINDING}) note(name);
        glActiveTexture(active);
        return values;
    }

private:
    static constexpr std::array<GLenum, 7> switches{GL_SCISSOR_TEST, GL_RASTERIZER_DISCARD, GL_CULL_FACE, GL_BLEND,
                                                    GL_DEPTH_TEST,   GL_STENCIL_TEST,       GL_DITHER};
    EGLDisplay display_ = EGL_NO_DISPLAY;
    EGLContext context_ = EGL_NO_CONTEXT;
};

TEST_P(GlAdoption, AReadIsRightUnderTheHostsStateAndLeavesItUnchanged) {
    const GLuint name = host_texture(GL_RGBA8, GL_UNSIGNED_BYTE, numbered().data());
    set_awkward_state();
    const std::vector<GLint> before = state();
    {
        Device device = adopt_gl_context().value();
        const Texture texture = wrap_gl_texture(device, {.name = name, .size = size}).value();
        const Result<Readback> ticket = device.readback(texture);
        EXPECT_EQ(state(), before);
        EXPECT_EQ(pixels_of(ticket), turned_over(numbered()));
        EXPECT_EQ(state(), before);
        EXPECT_EQ(pixels_of(device.readback(texture, Region{1, 0, 1, 1})), Pixels{numbered()[11]});
    }
    EXPECT_EQ(state(), before);
    EXPECT_TRUE(glIsTexture(name));
}

TEST_P(GlAdoption, ConvertingDrawsUnderTheHostsStateAndLeavesItUnchanged) {
    std::vector<float> texels;
    const Pixels expected = numbered();
    for (const std::byte channel : bytes_of(expected)) texels.push_back(float(channel) / 255);
    const GLuint name = host_texture(GL_RGBA32F, GL_FLOAT, texels.data());
    set_awkward_state();
    const std::vector<GLint> before = state();

    Device device = adopt_gl_context().value();
    const Texture texture = wrap_gl_texture(device, {name, size, Format::rgba32f, GlOrigin::top_left}).value();
    EXPECT_EQ(pixels_of(device.read_pixels(texture)), expected);
    EXPECT_EQ(state(), before);
}

TEST_P(GlAdoption, EachReadSeesWhatTheHostHadDrawnIntoItsMultisampledFramebuffer) {
    const GLuint framebuffer = bind_multisampled_framebuffer(GL_RGBA8);
    const auto loader = [](const char* name) { return reinterpret_cast<void*>(eglGetProcAddress(name)); };
    Device device = adopt_gl_context({loader}).value();
    const Texture texture = wrap_gl_framebuffer(device, {.name = framebuffer, .size = size}).value();

    glClearColor(1, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    const Result<Readback> first = device.readback(texture, Region{0, 0, 1, 3});
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, size.width, 1); // GL's first row is the bottom one.
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    constexpr uint32_t red = 0xff0000ff, blue = 0xffff0000;
    EXPECT_EQ(pixels_of(device.readback(texture, Region{0, 0, 1, 3})), (Pixels{red, red, blue}));
    EXPECT_EQ(pixels_of(first), (Pixels{red, red, red}));
}

TEST_P(GlAdoption, AMultisampledFramebufferWithNoAlphaReadsAsOpaque) {
    const GLuint framebuffer = bind_multisampled_framebuffer(GL_RGB8);
    glClearColor(1, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    Device device = adopt_gl_context().value();
    const Texture texture = wrap_gl_framebuffer(device, {.name = framebuffer, .size = size}).value();
    EXPECT_EQ(pixels_of(device.readback(texture, Region{0, 0, 1, 1})), Pixels{0xff0000ff});
}

TEST_P(GlAdoption, AFenceThatALostContextIgnoresGivesNoBytes) {
    const auto loader = [](const char* name) {
        const PFNGLCLIENTWAITSYNCPROC ignore = [](GLsync, GLbitfield, GLuint64) { return GLenum(0); };
        return name == std::string_view("glClientWaitSync") ? reinterpret_cast<void*>(ignore)
                                                            : reinterpret_cast<void*>(eglGetProcAddress(name));
    };
    Device device = adopt_gl_context({loader}).value();
    const Readback ticket = device.readback(device.create_texture({.size = size}).value()).value();
    ticket.wait();
    ASSERT_FALSE(ticket.bytes());
    EXPECT_EQ(ticket.bytes().error().code, ErrorCode::device_lost);
}

TEST_P(GlAdoption, ALoaderThatFindsNothingIsRefused) {
    EXPECT_FALSE(adopt_gl_context({[](const char*) -> void* { return nullptr; }}));
}

TEST_P(GlAdoption, AWriteReachesTheHostsTexture) {
    const GLuint name = host_texture(GL_RGBA8, GL_UNSIGNED_BYTE, numbered().data());
    set_awkward_state();
    Device device = adopt_gl_context().value();
    const Texture written = wrap_gl_texture(device, {.name = name, .size = size}).value();
    const Texture stored = wrap_gl_texture(device, {name, size, Format::rgba8, GlOrigin::top_left}).value();
    device.write_texture(written, {}, bytes_of(numbered(100))).value();
    EXPECT_EQ(pixels_of(device.readback(stored)), turned_over(numbered(100)));
}

TEST_P(GlAdoption, AnotherThreadMayWaitForATicketAndDropResources) {
    const GLuint name = host_texture(GL_RGBA8, GL_UNSIGNED_BYTE, numbered().data());
    Device device = adopt_gl_context().value();
    Texture texture = wrap_gl_texture(device, {name, size, Format::rgba8, GlOrigin::top_left}).value();
    const Result<Readback> ticket = device.readback(texture);
    std::atomic<bool> done = false;
    const std::jthread other([&] {
        EXPECT_FALSE(device.readback(texture));
        texture = {};
        EXPECT_EQ(pixels_of(ticket), numbered());
        done = true;
    });
    while (!done) device.poll();
}

TEST_P(GlAdoption, WhatIsNoPictureIsRefused) {
    Device device = adopt_gl_context().value();
    EXPECT_FALSE(wrap_gl_texture(device, {.name = 999, .size = size}));
    EXPECT_FALSE(wrap_gl_framebuffer(device, {.name = 999, .size = size}));
    EXPECT_FALSE(wrap_gl_framebuffer(device, {.name = 0, .size = size})); // This context has no window.
    const GLuint empty = generated(glGenTextures);
    glBindTexture(GL_TEXTURE_2D, empty);
    EXPECT_FALSE(wrap_gl_texture(device, {.name = empty, .size = size}));
}

INSTANTIATE_TEST_SUITE_P(, GlAdoption, testing::Values(EGL_OPENGL_ES_API, EGL_OPENGL_API),
                         [](const auto& api) { return api.param == EGL_OPENGL_API ? "desktop" : "es"; });

TEST(GlAdoptionWithoutAContext, IsRefused) {
    const Result<Device> device = adopt_gl_context();
    ASSERT_FALSE(device);
    EXPECT_EQ(device.error().code, ErrorCode::unavailable);
}

} // namespace
} // namespace verso
