// GL draws to, reads and scales textures only through framebuffers. Three serve the whole device.
#pragma once

#include "backends/gles/gl.h"

#include <verso/core/pipeline.h>

#include <array>

namespace verso::gles {

/// One level and layer of a texture, or a renderbuffer.
struct Attachment {
    GLuint name = 0;
    GLenum target = GL_RENDERBUFFER; ///< For a cube, the face's.
    GLint level = 0, layer = 0;
    GLbitfield aspects = 0; ///< GL's buffer bits.

    bool is_layered() const {
        return target == GL_TEXTURE_2D_ARRAY || target == GL_TEXTURE_3D || target == GL_TEXTURE_CUBE_MAP_ARRAY;
    }
    bool operator==(const Attachment&) const = default;
};

class Framebuffer {
public:
    struct Attachments {
        std::array<Attachment, max_color_targets> color;
        Attachment depth;
    };

    Framebuffer(const Gl& gl, GLenum target);
    Framebuffer(const Framebuffer&) = delete;
    Framebuffer& operator=(const Framebuffer&) = delete;
    ~Framebuffer();

    /// Attaches only what has changed, since drivers check the whole framebuffer again after any change.
    void bind(const Attachments& attachments);
    void bind(const Attachment& only);
    /// Comes before binding a depth attachment that will not be cleared. NVIDIA keeps its coarse depths with the
    /// framebuffer, and would test against those of the attachment that was there before.
    void expect_stored_depth(const Attachment& depth);
    /// Lets go of a texture or renderbuffer, whose memory an attachment would otherwise keep.
    void forget(GLuint name);

private:
    void reset_level(GLenum point, const Attachment& attached) const;
    void attach(GLenum point, const Attachment& attachment) const;

    const Gl& gl_;
    GLenum target_;
    GLuint name_ = 0;
    Attachments attachments_;
};

/// As GL gives a rectangle to a blit. Swapping `top` and `bottom` on one side flips the picture.
struct Edges {
    Edges(const Region& region)
        : left(GLint(region.x)),
          top(GLint(region.y)),
          right(GLint(region.x + region.width)),
          bottom(GLint(region.y + region.height)) {}
    Edges flipped() const {
        Edges edges = *this;
        std::swap(edges.top, edges.bottom);
        return edges;
    }
    GLint left, top, right, bottom;
};

/// Between the bound framebuffers.
void blit(const Gl& gl, const Edges& from, const Edges& to, GLbitfield aspects);

struct Framebuffers {
    explicit Framebuffers(const Gl& gl)
        : pass(gl, GL_DRAW_FRAMEBUFFER), source(gl, GL_READ_FRAMEBUFFER), destination(gl, GL_DRAW_FRAMEBUFFER) {}
    Framebuffer pass, source, destination;
};

} // namespace verso::gles
