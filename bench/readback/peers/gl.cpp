// Readback through OpenGL ES 3.1 on a headless EGL device.
#include "harness.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl31.h>

#include <GLES2/gl2ext.h>

#include <cstdio>
#include <cstring>

namespace bench {
namespace {

template <class F>
F look_up(const char* name) {
    return reinterpret_cast<F>(eglGetProcAddress(name));
}

void create_context() {
    const auto query_devices = look_up<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    if (!query_devices || !query_devices(16, devices, &count)) fail("no EGL devices");
    for (int i = 0; i < count; ++i) {
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
        if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_ES_API)) continue;
        const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
        EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
        if (context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) return;
    }
    fail("no OpenGL ES 3.1 context");
}

constexpr const char* paint_source = R"(#version 310 es
    layout(local_size_x = 16, local_size_y = 16) in;
    layout(rgba8, binding = 0) writeonly uniform highp image2D image;
    layout(location = 0) uniform uint pixel;
    void main() {
        uvec2 at = gl_GlobalInvocationID.xy, size = uvec2(imageSize(image));
        bool bar = at.x - 3u < 8u && at.y < size.y / 2u;
        if (all(lessThan(at, size))) imageStore(image, ivec2(at), bar ? vec4(1, 0, 1, 1) : unpackUnorm4x8(pixel));
    })";

/// Draws upside down, so that glReadPixels gives top-down rows at no cost.
class Target : public Method {
protected:
    explicit Target(const Job& job) : job_(job), out_(job.bytes()) {
        glGenTextures(1, &texture_);
        glBindTexture(GL_TEXTURE_2D, texture_);
        glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, job.width, job.height);
        glGenFramebuffers(1, &framebuffer_);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture_, 0);
        glViewport(0, 0, job.width, job.height);
        glScissor(bar_left, 0, bar_width, job.height / 2);
        glDisable(GL_DITHER);
        if (!job.painted) return;
        program_ = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &paint_source);
        glUseProgram(program_);
        glBindImageTexture(0, texture_, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    }
    ~Target() override {
        glDeleteProgram(program_);
        glDeleteFramebuffers(1, &framebuffer_);
        glDeleteTextures(1, &texture_);
        if (const GLenum error = glGetError()) fail("GL error " + std::to_string(error));
    }
    void draw(uint32_t frame) {
        if (job_.painted) {
            glUniform1ui(0, frame_pixel(frame));
            glDispatchCompute((job_.width + 15) / 16, (job_.height + 15) / 16, 1);
            glMemoryBarrier(GL_FRAMEBUFFER_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
            return;
        }
        glClearBufferfv(GL_COLOR, 0, to_floats(frame_pixel(frame)).data());
        glEnable(GL_SCISSOR_TEST);
        glClearBufferfv(GL_COLOR, 0, to_floats(bar_pixel).data());
        glDisable(GL_SCISSOR_TEST);
    }
    /// `to` is an address, or an offset into the bound pack buffer.
    void read(uintptr_t to) const {
        const auto read_to = [](uintptr_t address, Point at, uint32_t width, uint32_t height) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes offsets as pointers.
            glReadPixels(at.x, at.y, width, height, GL_RGBA, GL_UNSIGNED_BYTE, reinterpret_cast<void*>(address));
        };
        if (job_.task == Task::frame) read_to(to, {0, 0}, job_.width, job_.height);
        for (uint32_t index = 0; index < job_.count; ++index) read_to(to + index * 4, job_.point(index), 1, 1);
    }

    Job job_;
    Pages out_;
    GLuint texture_ = 0, framebuffer_ = 0, program_ = 0;
};

class Synchronous : public Target {
public:
    explicit Synchronous(const Job& job) : Target(job) {}
    void issue(uint32_t /*slot*/, uint32_t frame) override {
        draw(frame);
        read(uintptr_t(out_.data()));
    }
    void wait(uint32_t /*slot*/) override {}
    View collect(uint32_t /*slot*/) override { return {out_.data(), job_.row_bytes()}; }
};

enum class Storage : uint8_t { none, mapped, persistent };

class Ring : public Target {
public:
    Ring(const Job& job, Storage storage, bool copy)
        : Target(job), storage_(storage), copy_(copy), buffers_(job.depth), fences_(job.depth), mapped_(job.depth) {
        glGenBuffers(job.depth, buffers_.data());
        for (uint32_t i = 0; i < job.depth; ++i) {
            glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers_[i]);
            if (storage != Storage::persistent) {
                glBufferData(GL_PIXEL_PACK_BUFFER, job.bytes(), nullptr, GL_STREAM_READ);
                continue;
            }
            const GLbitfield access = GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT_EXT | GL_MAP_COHERENT_BIT_EXT;
            look_up<PFNGLBUFFERSTORAGEEXTPROC>("glBufferStorageEXT")(GL_PIXEL_PACK_BUFFER, job.bytes(), nullptr,
                                                                     access | GL_CLIENT_STORAGE_BIT_EXT);
            map(i, access);
        }
    }
    ~Ring() override { glDeleteBuffers(job_.depth, buffers_.data()); }
    void issue(uint32_t slot, uint32_t frame) override {
        draw(frame);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers_[slot]);
        if (storage_ != Storage::none) read(0);
        fences_[slot] = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        glFlush();
    }
    void wait(uint32_t slot) override {
        const GLenum status = glClientWaitSync(fences_[slot], 0, 10'000'000'000);
        if (status == GL_WAIT_FAILED || status == GL_TIMEOUT_EXPIRED) fail("glClientWaitSync");
        glDeleteSync(fences_[slot]);
    }
    View collect(uint32_t slot) override {
        if (storage_ == Storage::none) return {};
        if (storage_ == Storage::mapped) map(slot, GL_MAP_READ_BIT);
        if (!copy_) return {mapped_[slot], job_.row_bytes()};
        std::memcpy(out_.data(), mapped_[slot], job_.bytes());
        return {out_.data(), job_.row_bytes()};
    }
    void release(uint32_t /*slot*/) override {
        if (storage_ == Storage::mapped) glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
    }

private:
    void map(uint32_t slot, GLbitfield access) {
        glBindBuffer(GL_PIXEL_PACK_BUFFER, buffers_[slot]);
        mapped_[slot] = static_cast<uint8_t*>(glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, job_.bytes(), access));
        if (!mapped_[slot]) fail("glMapBufferRange");
    }
    Storage storage_;
    bool copy_;
    std::vector<GLuint> buffers_;
    std::vector<GLsync> fences_;
    std::vector<uint8_t*> mapped_;
};

const char* text(GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); }

void run_rows(Harness& harness) {
    create_context();
    std::printf("# %s, %s\n", text(GL_RENDERER), text(GL_VERSION));
    const bool persistent = std::strstr(text(GL_EXTENSIONS), "GL_EXT_buffer_storage") != nullptr;
    const auto run_borrowing = [&](const Job& job) {
        harness.run<Ring>("gl pbo borrow", job, Storage::mapped, false);
        if (persistent) harness.run<Ring>("gl persistent borrow", job, Storage::persistent, false);
    };

    for (const Job& job : frame_jobs()) {
        harness.run<Ring>("gl draw-only", job, Storage::none, false);
        harness.run<Synchronous>("gl sync", job.at_depth(1));
        harness.run<Ring>("gl pbo memcpy", job, Storage::mapped, true);
        run_borrowing(job);
    }
    run_borrowing(small_frame_job.at_depth(batched_depth));
    harness.run<Synchronous>("gl sync", lone_pixel_job);
    for (const Job& job : {lone_pixel_job, many_pixels_job})
        harness.run<Ring>("gl pbo memcpy", job, Storage::mapped, true);
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    bench::Harness harness({argv + 1, argv + argc});
    bench::run_rows(harness);
}
