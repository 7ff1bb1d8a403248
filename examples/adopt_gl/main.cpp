// Reads the frames of a renderer that has its own GL context, without stalling it.
#include <verso/interop/gl.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>

#include <cstdio>

namespace {

constexpr GLsizei side = 64;

/// Stands for your renderer: a context with a framebuffer, and no word of Verso.
GLuint start_renderer() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    eglInitialize(display, nullptr, nullptr);
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE};
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE,
                   eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version));

    GLuint color = 0, framebuffer = 0;
    glGenRenderbuffers(1, &color);
    glBindRenderbuffer(GL_RENDERBUFFER, color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, side, side);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    return framebuffer;
}

void draw_frame(float red, float blue) {
    glClearColor(red, 0, blue, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

} // namespace

int main() {
    const GLuint framebuffer = start_renderer();

    verso::Device device = verso::adopt_gl_context().value();
    const verso::Texture frame =
        verso::wrap_gl_framebuffer(device, {.name = framebuffer, .size = {side, side}}).value();

    draw_frame(1, 0);
    const verso::Readback ticket = device.readback(frame).value(); // Returns at once.
    draw_frame(0, 1);                                              // The ticket still gets the red frame.

    ticket.wait();
    const verso::Bytes pixels = ticket.bytes().value();
    std::printf("The top left corner is %d %d %d.\n", int(pixels[0]), int(pixels[1]), int(pixels[2]));
}
