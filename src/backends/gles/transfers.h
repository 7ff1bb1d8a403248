// The commands that move bytes. They expect the state that `reset_transfer_state` sets, and leave it so.
#pragma once

#include "backends/gles/resources.h"

namespace verso::gles {

namespace command = core::command;

void reset_transfer_state(const Gl& gl);

/// Whether glReadPixels gives a format's stored bytes.
bool reads_as_stored(DeviceContext& gpu, Format format);

class Transfers {
public:
    explicit Transfers(DeviceContext& gpu) : gpu_(gpu), gl_(gpu.gl), scratch_(gpu, 0, Usage::none) {}

    void operator()(const command::BufferBarrier& barrier);
    void operator()(const command::TextureBarrier& barrier);
    void operator()(const command::ZeroBuffer& zero);
    void operator()(const command::UploadBuffer& upload);
    void operator()(const command::UploadTexture& upload);
    void operator()(const command::CopyBuffer& copy);
    void operator()(const command::CopyTexture& copy);
    void operator()(const command::CopyBufferToTexture& copy);
    void operator()(const command::CopyTextureToBuffer& copy);
    void operator()(const command::DownloadBuffer& download);
    void operator()(const command::DownloadTexture& download);

    /// A new texture that holds a copy of the view's levels.
    std::unique_ptr<Texture> copy_levels(const core::TextureView& view);
    /// Copies one level of one layer into `copy`, which is made again unless it is the right size and kind.
    void copy_level(Texture& source, uint32_t level, uint32_t layer, std::unique_ptr<Texture>& copy);
    /// Shows a texture's stored bytes, the right way up.
    void present(Texture& texture, ContextSurface& window);

private:
    struct Area {
        Area(const core::TextureArea& area);
        explicit Area(Texture& texture, uint32_t level = 0, uint32_t layer = 0);
        Texture& texture;
        Attachment attachment;
        Region region;
        Aspect aspect = Aspect::color;
    };

    void order(uint16_t before, uint16_t after) const;
    /// With no buffer, `source` is an address; with one, an offset. A stride of 0 is tight.
    void write(const Area& to, GLuint buffer, const void* source, uint32_t row_stride);
    void read(const Area& from, const Buffer& buffer, uint64_t offset, uint32_t row_stride);
    void copy(const Area& from, const Area& to);

    DeviceContext& gpu_;
    const Gl& gl_;
    Buffer scratch_;
    std::unique_ptr<Texture> linear_copy_; ///< Of the last sRGB texture presented.
};

} // namespace verso::gles
