#include "backends/gles/transfers.h"

namespace verso::gles {
namespace {

/// How GL is told the layout of texels in host memory.
struct PixelLayout {
    GLenum format, type;
    bool operator==(const PixelLayout&) const = default;
};

PixelLayout layout_of(const FormatInfo& info) {
    if (info.format == Format::rgb10a2) return {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV};
    if (info.format == Format::rg11b10f) return {GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV};
    constexpr std::array<GLenum, 4> real{GL_RED, GL_RG, GL_RGB, GL_RGBA};
    constexpr std::array<GLenum, 4> integer{GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER};
    const GLenum format = (info.is_integer() ? integer : real)[info.channels - 1];
    const uint32_t bytes = info.block_bytes / info.channels;
    if (info.encoding == Encoding::floating) return {format, GLenum(bytes == 2 ? GL_HALF_FLOAT : GL_FLOAT)};
    if (info.encoding == Encoding::signed_integer) return {format, GL_INT};
    return {format, GLenum(bytes == 1 ? GL_UNSIGNED_BYTE : bytes == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT)};
}

} // namespace

void reset_transfer_state(const Gl& gl) {
    gl.PixelStorei(GL_PACK_ALIGNMENT, 1);
    gl.PixelStorei(GL_UNPACK_ALIGNMENT, 1);
    gl.Disable(GL_DITHER);
}

bool reads_as_stored(DeviceContext& gpu, Format format) {
    const FormatInfo& info = info_of(format);
    if (info.is_depth() || info.is_compressed()) return false;
    const bool is_mandatory =
        info.channels == 4 && (info.block_bytes == 16 || (info.block_bytes == 4 && !info.is_integer()));
    if (is_mandatory || gpu.is_desktop) return true;
    if (gpu.at_webgl2_level) return false;

    // ES lets a driver choose one more layout for each format.
    Texture sample(gpu, TextureInfo{.size = {1, 1}, .format = format});
    sample.allocate();
    gpu.framebuffers.source.bind(sample.attachment(0, 0));
    return layout_of(info) == PixelLayout{GLenum(gpu.gl.integer(GL_IMPLEMENTATION_COLOR_READ_FORMAT)),
                                          GLenum(gpu.gl.integer(GL_IMPLEMENTATION_COLOR_READ_TYPE))};
}

Transfers::Area::Area(const core::TextureArea& area)
    : texture(object_of<Texture>(area.texture)),
      attachment(texture.attachment(area.level, area.layer)),
      region(area.region),
      aspect(area.aspect) {}

Transfers::Area::Area(Texture& texture, uint32_t level, uint32_t layer)
    : texture(texture),
      attachment(texture.attachment(level, layer)),
      region(whole(level_size(texture.info.size, level))) {}

// GL orders everything by itself but what shaders write: against the uses before it, as well as those after.
void Transfers::order(uint16_t before, uint16_t after) const {
    if (before & core::Access::storage_write)
        gl_.MemoryBarrier(GL_ALL_BARRIER_BITS); // Later uses get no second barrier, so the first names them all.
    else if (after & core::Access::storage_write && before != core::Access::none)
        gl_.MemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
}

void Transfers::operator()(const command::BufferBarrier& barrier) { order(barrier.before, barrier.after); }

void Transfers::operator()(const command::TextureBarrier& barrier) {
    order(barrier.before, barrier.after);
    object_of<Texture>(barrier.texture).on_barrier(barrier.before, barrier.after);
}

void Transfers::operator()(const command::ZeroBuffer& zero) {
    constexpr uint64_t step = 1 << 20;
    const std::vector<std::byte> zeros(std::min(zero.size, step));
    for (uint64_t done = 0; done < zero.size; done += step)
        object_of<Buffer>(zero.buffer).write(zero.offset + done, Bytes(zeros).first(std::min(zero.size - done, step)));
}

void Transfers::operator()(const command::UploadBuffer& upload) {
    const Buffer& staging = object_of<UploadStaging>(upload.from.staging);
    const Buffer& buffer = object_of<Buffer>(upload.buffer);
    if (staging.name()) return buffer.copy_from(staging, upload.from.offset, upload.offset, upload.size);
    buffer.write(upload.offset, {upload.from.bytes, size_t(upload.size)});
}

void Transfers::operator()(const command::UploadTexture& upload) {
    const GLuint staging = object_of<UploadStaging>(upload.from.staging).name();
    write(upload.to, staging, staging ? as_pointer(upload.from.offset) : upload.from.bytes, upload.row_stride);
}

void Transfers::operator()(const command::CopyBuffer& copy) {
    object_of<Buffer>(copy.to).copy_from(object_of<Buffer>(copy.from), copy.from_offset, copy.to_offset, copy.size);
}

void Transfers::operator()(const command::CopyTexture& command) { copy(command.from, command.to); }

// WebGL keeps index buffers away from textures, so their bytes go by way of the scratch.
void Transfers::operator()(const command::CopyBufferToTexture& copy) {
    const Buffer& buffer = object_of<Buffer>(copy.buffer);
    if (!buffer.holds_indices()) return write(copy.to, buffer.name(), as_pointer(copy.offset), copy.row_stride);
    const Region& region = copy.to.region;
    const uint64_t size =
        uint64_t(copy.row_stride) * (region.height - 1) + row_bytes(copy.to.texture->info.format, region.width);
    scratch_.reserve(size);
    scratch_.copy_from(buffer, copy.offset, 0, size);
    write(copy.to, scratch_.name(), nullptr, copy.row_stride);
}

void Transfers::operator()(const command::CopyTextureToBuffer& copy) {
    const Buffer& buffer = object_of<Buffer>(copy.buffer);
    if (!buffer.holds_indices()) return read(copy.from, buffer, copy.offset, copy.row_stride);
    const Region& region = copy.from.region;
    const uint64_t row = row_bytes(copy.from.texture->info.format, region.width);
    scratch_.reserve(row * region.height);
    read(copy.from, scratch_, 0, 0);
    for (uint64_t y = 0; y < region.height; ++y)
        buffer.copy_from(scratch_, y * row, copy.offset + y * copy.row_stride, row);
}

void Transfers::operator()(const command::DownloadBuffer& download) {
    const Buffer& source = object_of<Buffer>(download.buffer);
    object_of<DownloadStaging>(download.to.staging)
        .copy_from(source, download.offset, download.to.offset, download.size);
}

void Transfers::operator()(const command::DownloadTexture& download) {
    read(download.from, object_of<DownloadStaging>(download.to.staging), download.to.offset, 0);
}

std::unique_ptr<Texture> Transfers::copy_levels(const core::TextureView& view) {
    Texture& source = object_of<Texture>(view.texture);
    TextureInfo info = source.info;
    info.size = level_size(source.info.size, view.first_level);
    info.layers = source.info.layers_at(view.first_level);
    info.levels = view.levels;
    auto made = std::make_unique<Texture>(gpu_, info);
    made->allocate();
    for (uint32_t level = 0; level < info.levels; ++level)
        for (uint32_t layer = 0; layer < info.layers_at(level); ++layer)
            copy(Area(source, view.first_level + level, layer), Area(*made, level, layer));
    return made;
}

void Transfers::copy_level(Texture& source, uint32_t level, uint32_t layer, std::unique_ptr<Texture>& copy) {
    const TextureInfo info{.size = level_size(source.info.size, level),
                           .format = source.info.format,
                           .samples = source.info.samples,
                           .usage = source.info.usage};
    if (!copy || copy->info.size != info.size || copy->info.format != info.format ||
        copy->info.samples != info.samples) {
        copy = std::make_unique<Texture>(gpu_, info);
        copy->allocate();
    }
    this->copy(Area(source, level, layer), Area(*copy));
}

void Transfers::present(Texture& texture, ContextSurface& window) {
    Texture* shown = &texture;
    if (info_of(texture.info.format).encoding == Encoding::srgb) { // A blit would decode it.
        if (!linear_copy_ || linear_copy_->info.size != texture.info.size) {
            linear_copy_ = std::make_unique<Texture>(gpu_, TextureInfo{texture.info.size, Format::rgba8});
            linear_copy_->allocate();
        }
        shown = linear_copy_.get();
        copy(Area(texture), Area(*shown));
    }
    const Size size = window.begin(texture.info.size);
    gpu_.framebuffers.source.bind(shown->attachment(0, 0));
    gl_.BindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    constexpr GLenum back = GL_BACK; // A context that started with no surface draws to none.
    gl_.DrawBuffers(1, &back);
    blit(gl_, whole(texture.info.size), Edges(whole(size)).flipped(), GL_COLOR_BUFFER_BIT);
    window.show();
}

void Transfers::write(const Area& to, GLuint buffer, const void* source, uint32_t row_stride) {
    const FormatInfo& format = info_of(to.texture.info.format);
    const Attachment& attachment = to.attachment;
    const auto x = GLint(to.region.x), y = GLint(to.region.y);
    const auto width = GLsizei(to.region.width), height = GLsizei(to.region.height);
    gl_.BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    gl_.BindTexture(to.texture.target(), attachment.name);
    gl_.PixelStorei(GL_UNPACK_ROW_LENGTH, format.is_compressed() ? 0 : GLint(row_stride / format.block_bytes));
    if (format.is_compressed()) {
        const auto size = GLsizei(image_bytes(format.format, to.region.size()));
        if (attachment.is_layered())
            gl_.CompressedTexSubImage3D(attachment.target, attachment.level, x, y, attachment.layer, width, height, 1,
                                        format.gl, size, source);
        else
            gl_.CompressedTexSubImage2D(attachment.target, attachment.level, x, y, width, height, format.gl, size,
                                        source);
        return;
    }
    const auto [channels, type] = layout_of(format);
    if (attachment.is_layered())
        gl_.TexSubImage3D(attachment.target, attachment.level, x, y, attachment.layer, width, height, 1, channels, type,
                          source);
    else
        gl_.TexSubImage2D(attachment.target, attachment.level, x, y, width, height, channels, type, source);
}

void Transfers::read(const Area& from, const Buffer& buffer, uint64_t offset, uint32_t row_stride) {
    const FormatInfo& format = info_of(from.texture.info.format);
    const auto [channels, type] =
        from.aspect == Aspect::stencil ? PixelLayout{GL_STENCIL_INDEX, GL_UNSIGNED_BYTE} : layout_of(format);
    gpu_.framebuffers.source.bind(from.attachment);
    gl_.BindBuffer(GL_PIXEL_PACK_BUFFER, buffer.name());
    gl_.PixelStorei(GL_PACK_ROW_LENGTH, GLint(row_stride / format.block_bytes));
    gl_.ReadPixels(GLint(from.region.x), GLint(from.region.y), GLsizei(from.region.width), GLsizei(from.region.height),
                   channels, type, as_pointer(offset));
}

void Transfers::copy(const Area& from, const Area& to) {
    const Region& region = from.region;
    // Its next pass must take it for new depth. See Framebuffer::expect_stored_depth.
    if (to.attachment.aspects != GL_COLOR_BUFFER_BIT) gpu_.framebuffers.pass.forget(to.attachment.name);
    if (gl_.CopyImageSubData) {
        const auto depth_of = [](const Area& area) {
            const bool is_face = area.texture.info.type == TextureType::cube;
            return is_face ? GLint(area.attachment.target - GL_TEXTURE_CUBE_MAP_POSITIVE_X) : area.attachment.layer;
        };
        gl_.CopyImageSubData(from.attachment.name, from.texture.target(), from.attachment.level, GLint(region.x),
                             GLint(region.y), depth_of(from), to.attachment.name, to.texture.target(),
                             to.attachment.level, GLint(to.region.x), GLint(to.region.y), depth_of(to),
                             GLsizei(region.width), GLsizei(region.height), 1);
        return;
    }
    const Format format = from.texture.info.format;
    if (info_of(format).encoding == Encoding::srgb || format != to.texture.info.format) { // A blit would convert.
        scratch_.reserve(image_bytes(format, region.size()));
        read(from, scratch_, 0, 0);
        return write(to, scratch_.name(), nullptr, 0);
    }
    gpu_.framebuffers.source.bind(from.attachment);
    gpu_.framebuffers.destination.bind(to.attachment);
    blit(gl_, region, to.region, to.attachment.aspects);
}

} // namespace verso::gles
