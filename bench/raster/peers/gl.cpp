// OpenGL ES 3 on a surfaceless EGL display. Where Mesa was built without ES, as conda-forge's is,
// the same calls and shaders run in a desktop context.
#include "harness.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>

// Its declarations need the types above.
#include <GLES2/gl2ext.h>

#include <cstring>
#include <stdexcept>

namespace bench {
namespace {

void require(bool ok, const std::string& what) {
    if (!ok) throw std::runtime_error("GL: " + what);
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes offsets as pointers.
const void* buffer_offset(size_t bytes) { return reinterpret_cast<const void*>(bytes); }

class GlRenderer final : public Renderer {
public:
    GlRenderer(const Scene& scene, std::string shader_dir)
        : scene_(scene), shader_dir_(std::move(shader_dir)), pixels_(size_t(scene.width) * scene.height * 4) {
        open_context();
        upload_geometry();
        for (const Texture& texture : scene.textures) textures_.push_back(upload(texture));
        for (const Pass& pass : scene.passes) passes_.push_back(prepare(pass));
        glViewport(0, 0, scene.width, scene.height);
        glFrontFace(GL_CW); // The scenes flip y.
        glDisable(GL_DITHER);
        glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
        require(glGetError() == GL_NO_ERROR, "error during set-up");
    }

    ~GlRenderer() override {
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(display_, context_);
        eglTerminate(display_);
    }

    std::string device() const override { return text(GL_RENDERER) + ", " + text(GL_VERSION); }
    Picture picture() const override { return {scene_.width, scene_.height, pixels_.data()}; }

    void frame(bool read_back) override {
        for (size_t i = 0; i < passes_.size(); ++i) draw(scene_.passes[i], passes_[i]);
        glBindFramebuffer(GL_FRAMEBUFFER, passes_.back().resolved);
        if (read_back)
            glReadPixels(0, 0, scene_.width, scene_.height, byte_order(), GL_UNSIGNED_BYTE, pixels_.data());
        else
            glFinish();
        require(glGetError() == GL_NO_ERROR, "error during a frame");
    }

private:
    struct Binding {
        GLenum target;
        GLuint name;
    };
    struct PassObjects {
        GLuint program, framebuffer, resolved; // the two framebuffers differ only with MSAA
        GLint uniforms;
        Binding output;
        std::vector<Binding> inputs;
    };

    static std::string text(GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); }

    GLenum byte_order() const { return scene_.bgra ? GL_BGRA_EXT : GL_RGBA; }

    void open_context() {
        display_ = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
        require(eglInitialize(display_, nullptr, nullptr), "no surfaceless EGL display");
        es_ = std::strstr(eglQueryString(display_, EGL_CLIENT_APIS), "OpenGL_ES");
        eglBindAPI(es_ ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
        const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, es_ ? 3 : 4, EGL_CONTEXT_MINOR_VERSION, es_ ? 0 : 3,
                                     EGL_NONE};
        context_ = eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
        require(context_ && eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_), "no context");
        constexpr GLenum seamless_cube_maps = 0x884F; // always on in ES 3
        if (!es_) glEnable(seamless_cube_maps);
    }

    void upload_geometry() {
        GLuint vertex_array, buffers[2];
        glGenVertexArrays(1, &vertex_array);
        glBindVertexArray(vertex_array);
        glGenBuffers(2, buffers);
        glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
        glBufferData(GL_ARRAY_BUFFER, scene_.vertices.size() * sizeof(Vertex), scene_.vertices.data(), GL_STATIC_DRAW);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
        glBufferData(GL_ELEMENT_ARRAY_BUFFER, scene_.indices.size() * 4, scene_.indices.data(), GL_STATIC_DRAW);
        for (size_t i = 0; i < 4; ++i) {
            glEnableVertexAttribArray(i);
            glVertexAttribPointer(i, i < 3 ? 3 : 2, GL_FLOAT, GL_FALSE, sizeof(Vertex), buffer_offset(i * 12));
        }
    }

    Binding new_texture(GLenum target, GLenum format, int width, int height, int levels) const {
        GLuint name;
        glGenTextures(1, &name);
        glBindTexture(target, name);
        if (scene_.bgra)
            glTexImage2D(target, 0, es_ ? GL_BGRA_EXT : GL_RGBA, width, height, 0, GL_BGRA_EXT, GL_UNSIGNED_BYTE,
                         nullptr);
        else
            glTexStorage2D(target, levels, format, width, height);
        glTexParameteri(target, GL_TEXTURE_MIN_FILTER, levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
        for (GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
            glTexParameteri(target, axis, levels > 1 && target == GL_TEXTURE_2D ? GL_REPEAT : GL_CLAMP_TO_EDGE);
        return {target, name};
    }

    Binding upload(const Texture& texture) const {
        const bool cube = texture.faces == 6;
        const int levels = int(texture.levels.size());
        const Binding binding =
            new_texture(cube ? GL_TEXTURE_CUBE_MAP : GL_TEXTURE_2D, GL_RGBA8, texture.size, texture.size, levels);
        for (int level = 0, size = texture.size; level < levels; ++level, size /= 2)
            for (int face = 0; face < texture.faces; ++face)
                glTexSubImage2D(cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : GL_TEXTURE_2D, level, 0, 0, size, size,
                                byte_order(), GL_UNSIGNED_BYTE, &texture.levels[level][size_t(face) * size * size * 4]);
        return binding;
    }

    void attach_shader(GLuint program, GLenum stage, const std::string& file) const {
        // ESSL has no #include, so the lines up to that one give way to the file that it names.
        const std::string shader_text = read_file(shader_dir_ + "/" + file);
        const std::string body = shader_text.substr(shader_text.find('\n', shader_text.find("#include")));
        const std::string source = "#version 300 es\n" + read_file(shader_dir_ + "/common.glsl") + body;
        const char* pointer = source.c_str();
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &pointer, nullptr);
        glCompileShader(shader);
        GLint ok;
        char log[2048] = "";
        glGetShaderiv(shader, GL_COMPILE_STATUS, &ok);
        glGetShaderInfoLog(shader, sizeof log, nullptr, log);
        require(ok, file + ": " + log);
        glAttachShader(program, shader);
    }

    static GLuint new_framebuffer() {
        GLuint name;
        glGenFramebuffers(1, &name);
        glBindFramebuffer(GL_FRAMEBUFFER, name);
        return name;
    }

    void attach_renderbuffer(GLenum attachment, GLenum format, int samples) const {
        GLuint name;
        glGenRenderbuffers(1, &name);
        glBindRenderbuffer(GL_RENDERBUFFER, name);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples > 1 ? samples : 0, format, scene_.width,
                                         scene_.height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, name);
    }

    PassObjects prepare(const Pass& pass) const {
        PassObjects objects{glCreateProgram()};
        attach_shader(objects.program, GL_VERTEX_SHADER, pass.vertex_shader + ".vert");
        attach_shader(objects.program, GL_FRAGMENT_SHADER, pass.fragment_shader + ".frag");
        glLinkProgram(objects.program);
        GLint linked;
        glGetProgramiv(objects.program, GL_LINK_STATUS, &linked);
        require(linked, "cannot link " + pass.fragment_shader);
        glUseProgram(objects.program);
        objects.uniforms = glGetUniformLocation(objects.program, "u");
        for (int unit = 0; int index : pass.textures) {
            glUniform1i(glGetUniformLocation(objects.program, ("texture" + std::to_string(unit)).c_str()), unit);
            objects.inputs.push_back(index == Pass::previous_pass ? passes_.back().output : textures_[index]);
            ++unit;
        }

        const GLenum format = pass.half_float ? GL_RGBA16F : GL_RGBA8;
        objects.output = new_texture(GL_TEXTURE_2D, format, scene_.width, scene_.height, 1);
        objects.framebuffer = objects.resolved = new_framebuffer();
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, objects.output.name, 0);
        if (pass.samples > 1) {
            objects.framebuffer = new_framebuffer();
            attach_renderbuffer(GL_COLOR_ATTACHMENT0, format, pass.samples);
        }
        if (pass.depth) attach_renderbuffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, pass.samples);
        require(glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE, "incomplete framebuffer");
        return objects;
    }

    void draw(const Pass& pass, const PassObjects& objects) const {
        glBindFramebuffer(GL_FRAMEBUFFER, objects.framebuffer);
        (pass.depth ? glEnable : glDisable)(GL_DEPTH_TEST);
        (pass.cull ? glEnable : glDisable)(GL_CULL_FACE);
        (pass.blend ? glEnable : glDisable)(GL_BLEND);
        glClearColor(pass.clear_color[0], pass.clear_color[1], pass.clear_color[2], pass.clear_color[3]);
        glClear(GL_COLOR_BUFFER_BIT | (pass.depth ? GL_DEPTH_BUFFER_BIT : 0));
        glUseProgram(objects.program);
        for (GLenum unit = GL_TEXTURE0; Binding input : objects.inputs) {
            glActiveTexture(unit++);
            glBindTexture(input.target, input.name);
        }
        for (const Draw& draw : pass.draws) {
            glUniform4fv(objects.uniforms, 8, reinterpret_cast<const float*>(&draw.uniforms));
            glDrawElements(GL_TRIANGLES, draw.index_count, GL_UNSIGNED_INT,
                           buffer_offset(size_t(draw.first_index) * 4));
        }
        const GLenum depth = GL_DEPTH_ATTACHMENT;
        if (pass.depth) glInvalidateFramebuffer(GL_FRAMEBUFFER, 1, &depth);
        if (pass.samples > 1) {
            const int w = scene_.width, h = scene_.height;
            glBindFramebuffer(GL_DRAW_FRAMEBUFFER, objects.resolved);
            glBlitFramebuffer(0, 0, w, h, 0, 0, w, h, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        }
    }

    const Scene& scene_;
    std::string shader_dir_;
    std::vector<uint8_t> pixels_;
    bool es_;
    EGLDisplay display_;
    EGLContext context_;
    std::vector<Binding> textures_;
    std::vector<PassObjects> passes_;
};

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    return bench::run(argc, argv, {.make_renderer = [](const bench::Scene& scene, const std::string& shader_dir) {
                          return std::make_unique<bench::GlRenderer>(
                              scene, shader_dir.empty() ? bench::default_shader_dir() : shader_dir);
                      }});
}
