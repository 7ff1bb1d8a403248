// The GL functions that the back end calls. Natively they are looked up at run time; a browser build links them.
#pragma once

#include <GLES3/gl32.h>

#include <GLES2/gl2ext.h>

#include <functional>
#include <string>

// clang-format off
/// What WebGL2 has, which is all that the base path uses.
#define VERSO_GL_BASE(X)                                                                                               \
    X(ActiveTexture) X(AttachShader) X(BeginQuery) X(BindBuffer) X(BindBufferRange) X(BindFramebuffer)                 \
    X(BindRenderbuffer) X(BindSampler) X(BindTexture) X(BindVertexArray) X(BlendColor) X(BlendEquationSeparate)        \
    X(BlendFuncSeparate) X(BlitFramebuffer) X(BufferData) X(BufferSubData) X(CheckFramebufferStatus) X(ClearBufferfv)  \
    X(ClearBufferiv) X(ClearBufferuiv) X(ClientWaitSync) X(ColorMask) X(CompileShader) X(CompressedTexSubImage2D)      \
    X(CompressedTexSubImage3D) X(CopyBufferSubData) X(CreateProgram) X(CreateShader) X(CullFace) X(DeleteBuffers)      \
    X(DeleteFramebuffers) X(DeleteProgram) X(DeleteQueries) X(DeleteRenderbuffers) X(DeleteSamplers) X(DeleteShader)   \
    X(DeleteSync) X(DeleteTextures) X(DeleteVertexArrays) X(DepthFunc) X(DepthMask) X(DepthRangef) X(Disable)          \
    X(DisableVertexAttribArray) X(DrawArraysInstanced) X(DrawBuffers) X(DrawElementsInstanced) X(Enable)               \
    X(EnableVertexAttribArray) X(EndQuery) X(FenceSync) X(Flush) X(FramebufferRenderbuffer) X(FramebufferTexture2D)    \
    X(FramebufferTextureLayer) X(FrontFace) X(GenBuffers) X(GenFramebuffers) X(GenQueries) X(GenRenderbuffers)         \
    X(GenSamplers) X(GenTextures) X(GenVertexArrays) X(GetError) X(GetIntegerv) X(GetInternalformativ)                 \
    X(GetProgramInfoLog) X(GetProgramiv) X(GetQueryObjectuiv) X(GetShaderInfoLog) X(GetString) X(GetStringi)           \
    X(GetUniformBlockIndex) X(GetUniformLocation) X(InvalidateFramebuffer) X(LinkProgram) X(PixelStorei)               \
    X(PolygonOffset) X(ReadPixels) X(RenderbufferStorageMultisample) X(SamplerParameterf) X(SamplerParameteri)         \
    X(Scissor) X(ShaderSource) X(StencilFuncSeparate) X(StencilMask) X(StencilOpSeparate) X(TexParameteri)             \
    X(TexStorage2D) X(TexStorage3D) X(TexSubImage2D) X(TexSubImage3D) X(Uniform1i) X(Uniform2f) X(Uniform2i)           \
    X(Uniform4uiv) X(UniformBlockBinding) X(UseProgram) X(VertexAttribDivisor) X(VertexAttribIPointer)                 \
    X(VertexAttribPointer) X(Viewport) X(WaitSync)
// clang-format on

namespace verso::gles {

/// Gives a function's address from its full name.
using Loader = std::function<void*(const char* name)>;

template <class Function>
void load(const Loader& loader, Function*& function, const std::string& name) {
    function = reinterpret_cast<Function*>(loader(name.c_str()));
}

// Desktop OpenGL has the same numbers for these, and WebGL's extensions too.
constexpr GLenum gl_depth_clamp = 0x864F, gl_first_clip_distance = 0x3000;

struct Gl {
    // NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name being declared.
#ifdef __EMSCRIPTEN__
#define VERSO_GL_MEMBER(name) static constexpr auto name = gl##name;
#else
#define VERSO_GL_MEMBER(name) decltype(&gl##name) name = nullptr;
#endif
    VERSO_GL_BASE(VERSO_GL_MEMBER)
#undef VERSO_GL_MEMBER
    // NOLINTEND(bugprone-macro-parentheses)

    // Each of these is null unless the context offers it and the device uses it.
    PFNGLMAPBUFFERRANGEPROC MapBufferRange = nullptr;
    PFNGLUNMAPBUFFERPROC UnmapBuffer = nullptr;
    void (*GetBufferSubData)(GLenum target, GLintptr offset, GLsizeiptr size, void* bytes) = nullptr;
    PFNGLBUFFERSTORAGEEXTPROC BufferStorage = nullptr;
    PFNGLCLIPCONTROLEXTPROC ClipControl = nullptr;
    PFNGLCOPYIMAGESUBDATAPROC CopyImageSubData = nullptr;
    PFNGLTEXTUREVIEWEXTPROC TextureView = nullptr;
    PFNGLTEXSTORAGE2DMULTISAMPLEPROC TexStorage2DMultisample = nullptr;
    PFNGLDISPATCHCOMPUTEPROC DispatchCompute = nullptr;
    PFNGLDISPATCHCOMPUTEINDIRECTPROC DispatchComputeIndirect = nullptr;
    PFNGLBINDIMAGETEXTUREPROC BindImageTexture = nullptr;
    PFNGLMEMORYBARRIERPROC MemoryBarrier = nullptr;
    PFNGLGETINTEGERI_VPROC GetIntegeri_v = nullptr;
    PFNGLDRAWARRAYSINDIRECTPROC DrawArraysIndirect = nullptr;
    PFNGLDRAWELEMENTSINDIRECTPROC DrawElementsIndirect = nullptr;
    PFNGLENABLEIPROC Enablei = nullptr, Disablei = nullptr;
    PFNGLISENABLEDIPROC IsEnabledi = nullptr;
    PFNGLCOLORMASKIPROC ColorMaski = nullptr;
    PFNGLBLENDEQUATIONSEPARATEIPROC BlendEquationSeparatei = nullptr;
    PFNGLBLENDFUNCSEPARATEIPROC BlendFuncSeparatei = nullptr;
    PFNGLQUERYCOUNTEREXTPROC QueryCounter = nullptr;
    PFNGLGETQUERYOBJECTUI64VEXTPROC GetQueryObjectui64v = nullptr;
    PFNGLOBJECTLABELPROC ObjectLabel = nullptr;
    PFNGLPUSHDEBUGGROUPPROC PushDebugGroup = nullptr;
    PFNGLPOPDEBUGGROUPPROC PopDebugGroup = nullptr;
    PFNGLDEBUGMESSAGECALLBACKPROC DebugMessageCallback = nullptr;
    PFNGLGETGRAPHICSRESETSTATUSPROC GetGraphicsResetStatus = nullptr;
    // These have no functions of their own.
    bool has_cube_arrays = false, has_depth_clamp = false, has_clip_distances = false;
    size_t longest_label = 0; ///< Of an object or a debug group.

    void load_base([[maybe_unused]] const Loader& loader) {
#ifndef __EMSCRIPTEN__
#define VERSO_GL_LOAD(name) load(loader, name, "gl" #name);
        VERSO_GL_BASE(VERSO_GL_LOAD)
#undef VERSO_GL_LOAD
        load(loader, MapBufferRange, "glMapBufferRange");
        load(loader, UnmapBuffer, "glUnmapBuffer");
#endif
    }

    GLint integer(GLenum name) const {
        GLint value = 0;
        GetIntegerv(name, &value);
        return value;
    }

    /// In tenths.
    int version() const { return integer(GL_MAJOR_VERSION) * 10 + integer(GL_MINOR_VERSION); }

    /// GL may keep a flag for each kind of error. This clears them all, and gives the first.
    GLenum take_error() const {
        constexpr int kinds = 8;
        const GLenum first = GetError();
        for (int taken = 1; first != GL_NO_ERROR && taken < kinds && GetError() != GL_NO_ERROR;) ++taken;
        return first;
    }

    bool was_reset() const { return GetGraphicsResetStatus && GetGraphicsResetStatus() != GL_NO_ERROR; }

    /// Empty with no current context.
    std::string_view text(GLenum name) const {
        const GLubyte* text = GetString(name);
        return text ? reinterpret_cast<const char*>(text) : "";
    }

    void enable_if(GLenum capability, bool on) const { (on ? Enable : Disable)(capability); }

    void label(GLenum kind, GLuint name, const std::string& text) const {
        if (ObjectLabel && !text.empty())
            ObjectLabel(kind, name, GLsizei(std::min(text.size(), longest_label)), text.data());
    }
};

/// Where a buffer is bound, GL takes offsets into it as pointers.
inline void* as_pointer(uint64_t offset) {
    return reinterpret_cast<void*>(uintptr_t(offset)); // NOLINT(performance-no-int-to-ptr)
}

} // namespace verso::gles
