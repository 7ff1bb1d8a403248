#pragma once

#include <verso/base/api.h>
#include <verso/core/adapter.h>
#include <verso/core/buffer_reader.h>
#include <verso/core/busy.h>
#include <verso/core/host_memory.h>
#include <verso/core/pass.h>
#include <verso/core/readback.h>
#include <verso/core/surface.h>

namespace verso {

struct MemoryUse {
    uint64_t live_bytes = 0, peak_bytes = 0; ///< Of the buffers and textures that the caller holds.
    uint64_t staging_bytes = 0;              ///< Host memory held for reads and uploads.
};

/// The top left corner of a copy's destination.
struct TextureOrigin {
    uint32_t x = 0, y = 0, level = 0, layer = 0;
};

/// One queue of work on one adapter. Writes, passes, dispatches, copies and reads take effect in the order of their
/// calls. A read never waits for a GPU, and the rest do only when the work on its way fills the staging budget; in a
/// browser they are `busy` then. Any thread may call. Destroying the device cancels pending tickets.
class VERSO_API Device {
public:
    Device(Device&& other) noexcept;
    Device& operator=(Device&& other) noexcept;
    ~Device();

    const AdapterInfo& adapter() const;
    bool has(Feature feature) const { return adapter().features.has(feature); }
    MemoryUse memory_use() const;
    /// Loss is permanent: open a new device.
    bool lost() const;

    // New resources read as zero. One that fits under `memory_cap` only once dropped ones are freed waits for that.

    Result<Buffer> create_buffer(const BufferDesc& desc);
    Result<Texture> create_texture(const TextureDesc& desc);
    /// Each level's and face's byte length must be exact; the error names the one that is not.
    Result<Texture> create_texture_from_pixels(const TexturePixels& desc);
    Result<Texture> create_cube_texture_from_pixels(const CubePixels& desc);
    Result<Sampler> create_sampler(const SamplerDesc& desc = {});
    Result<Group> create_group(const GroupDesc& desc);
    Result<Pipeline> create_pipeline(const PipelineDesc& desc);
    Result<ComputePipeline> create_compute_pipeline(const ComputePipelineDesc& desc);
    Result<QuerySet> create_query_set(const QuerySetDesc& desc);

    // Writes and copies change only their range. Buffer offsets and sizes are multiples of 4. A copy's two
    // ends are different buffers, or different levels or layers.

    Result<void> write_buffer(const BufferHandle& buffer, uint64_t offset, Bytes bytes);
    /// `texels` are tight rows of a color format.
    Result<void> write_texture(const TextureHandle& texture, const TexturePart& part, Bytes texels);
    Result<void> copy_buffer(const BufferSlice& from, const BufferSlice& to, uint64_t size);
    /// Between single-sampled, uncompressed textures of one format, or of sRGB twins. Depth goes from a whole level to
    /// a whole level, with its stencil.
    Result<void> copy_texture(const TextureHandle& from, const TexturePart& part, const TextureHandle& to,
                              const TextureOrigin& origin = {});
    /// For uncompressed color formats. The buffer's offset and `row_stride` are multiples of 256, and a row's own
    /// length is a multiple of 4.
    Result<void> copy_buffer_to_texture(const BufferSlice& from, uint32_t row_stride, const TextureHandle& to,
                                        const TexturePart& part = {});
    Result<void> copy_texture_to_buffer(const TextureHandle& from, const TexturePart& part, const BufferSlice& to,
                                        uint32_t row_stride);

    // Drawing.

    RenderPass begin_pass(const PassDesc& desc);
    /// Returns the pass's first error, if any, and then draws none of it.
    Result<void> submit(RenderPass pass);
    Result<void> dispatch(const Dispatch& dispatch);
    Result<void> write_timestamp(const QuerySetHandle& set, uint32_t index);

    // Presenting.

    /// Open the device with the same window in its options.
    Result<Surface> create_surface(const SurfaceDesc& desc);
    /// Flushes, and shows the stored bytes of a 2D RGBA8 or BGRA8 texture, sRGB or not. The surface takes the texture's
    /// size, so follow a resized window with a new texture. A minimized window shows nothing, which is no error. With
    /// vsync, this may wait for the display.
    Result<void> present(const SurfaceHandle& surface, const TextureHandle& texture);

    // Reads. Each sees all that came before it and nothing after. Over the staging budget, they return `busy`.

    /// RGBA8 in tight rows, top row first, from a linear RGBA8 or BGRA8 texture. Refuses what `readback_region_of`
    /// does.
    Result<Readback> readback(const TextureHandle& texture, std::optional<Region> region = {});
    /// The whole picture as RGBA8. Floats are clamped to [0, 1] and rounded, with no tone map; NaN gives 0. Transient,
    /// multisampled, non-2D, compressed, sRGB, depth and integer textures have `nothing_to_read`. Never `busy`.
    Result<Readback> read_pixels(const TextureHandle& texture);
    /// The stored texels of an uncompressed, single-sampled texture. Depth comes as float32, stencil as one byte.
    Result<Readback> read_texels(const TextureHandle& texture, const TexturePart& part = {});
    /// Needs Usage::readback. `offset` is a multiple of 8, and `size` of 4.
    Result<Readback> read_buffer(const BufferHandle& buffer, uint64_t offset, uint64_t size);
    /// One uint64_t for each query.
    Result<Readback> read_queries(const QuerySetHandle& set, uint32_t first, uint32_t count);
    /// A ticket with no bytes, which ends when all work so far is done.
    Readback work_done();

    /// Registering is slow: do it once. Memory that the device cannot reach is filled by a copy instead.
    Result<HostMemory> register_memory(MutableBytes memory);
    /// As the reads above, with the bytes delivered to `to`, where the ticket's view points. Dropping the ticket while
    /// the device may be writing there waits for it, and leaves the range's contents unspecified.
    Result<Readback> readback_into(const HostSlice& to, const TextureHandle& texture,
                                   std::optional<Region> region = {});
    Result<Readback> read_texels_into(const HostSlice& to, const TextureHandle& texture, const TexturePart& part = {});
    Result<Readback> read_buffer_into(const HostSlice& to, const BufferHandle& buffer, uint64_t offset, uint64_t size);

    /// A stale or unreadable buffer is reported by the reader's requests.
    BufferReader reader(const BufferHandle& buffer);
    ReadbackRing reader_ring(const BufferHandle& buffer, uint32_t depth = 3);

    /// Sends off work that was held back to batch it. Asking a pending ticket does so too.
    void flush();
    /// Flushes, ends the tickets whose work is done, and resumes their coroutines. Never blocks.
    void poll();

private:
    friend class core::DeviceState;
    explicit Device(Shared<core::DeviceState> state);

    Shared<core::DeviceState> state_;
};

} // namespace verso
