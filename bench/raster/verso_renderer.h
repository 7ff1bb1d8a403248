// Verso as a contestant, through its public API alone.
#pragma once

#include "harness.h"

#include <verso/verso.h>

namespace bench {

struct VersoOptions {
    verso::DeviceOptions device{.backend = verso::Backend::soft};
    bool copy_out = false;
};

/// Owns the device, and reads back whatever a subclass draws.
class VersoRenderer : public Renderer {
public:
    explicit VersoRenderer(const VersoOptions& options);

    std::string device() const final;
    void frame(bool read_back) final;
    Picture picture() const final { return picture_; }

protected:
    /// Submits a frame's work, and returns the 8-bit texture that it leaves the picture in.
    virtual verso::TextureHandle draw() = 0;

    verso::Device device_;

private:
    bool copy_out_;
    verso::Readback ticket_;
    std::vector<std::byte> copy_;
    Picture picture_;
};

std::unique_ptr<Renderer> make_verso_renderer(const Scene& scene, const verso::ShaderBundle& shaders,
                                              const VersoOptions& options);

/// Draws each of `draws`, with the rest of its state from `common`.
void record(verso::RenderPass& pass, verso::Draw common, std::span<const Draw> draws);
/// The layout of `Vertex`, at locations 0 to 3.
verso::VertexBufferLayout vertex_layout();
/// Makes a 2D texture or a cube with all of `texture`'s levels.
verso::Texture upload(verso::Device& device, const Texture& texture, verso::Format format = verso::Format::rgba8);

} // namespace bench
