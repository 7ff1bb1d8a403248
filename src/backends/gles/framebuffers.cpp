#include "backends/gles/framebuffers.h"

namespace verso::gles {

Framebuffer::Framebuffer(const Gl& gl, GLenum target) : gl_(gl), target_(target) { gl.GenFramebuffers(1, &name_); }

Framebuffer::~Framebuffer() { gl_.DeleteFramebuffers(1, &name_); }

void Framebuffer::bind(const Planes& planes) {
    gl_.BindFramebuffer(target_, name_);
    for (uint32_t index = 0; index < max_color_targets; ++index)
        if (planes.color[index] != planes_.color[index]) attach(GL_COLOR_ATTACHMENT0 + index, planes.color[index]);
    if (planes.depth != planes_.depth) {
        const bool has_stencil = (planes.depth.aspects & GL_STENCIL_BUFFER_BIT) != 0;
        attach(GL_DEPTH_STENCIL_ATTACHMENT, has_stencil ? planes.depth : Plane{});
        if (!has_stencil) attach(GL_DEPTH_ATTACHMENT, planes.depth);
    }
    planes_ = planes;
}

void Framebuffer::bind(const Plane& only) {
    Planes planes;
    (only.aspects == GL_COLOR_BUFFER_BIT ? planes.color[0] : planes.depth) = only;
    bind(planes);
}

void Framebuffer::forget(GLuint name) {
    bool attached = planes_.depth.name == name;
    for (const Plane& plane : planes_.color) attached |= plane.name == name;
    if (attached) bind(Planes{});
}

void Framebuffer::attach(GLenum point, const Plane& plane) const {
    if (plane.target == GL_RENDERBUFFER)
        gl_.FramebufferRenderbuffer(target_, point, GL_RENDERBUFFER, plane.name);
    else if (plane.is_layered())
        gl_.FramebufferTextureLayer(target_, point, plane.name, plane.level, plane.layer);
    else
        gl_.FramebufferTexture2D(target_, point, plane.target, plane.name, plane.level);
}

void blit(const Gl& gl, const Edges& from, const Edges& to, GLbitfield aspects) {
    gl.BlitFramebuffer(from.left, from.top, from.right, from.bottom, to.left, to.top, to.right, to.bottom, aspects,
                       GL_NEAREST);
}

} // namespace verso::gles
