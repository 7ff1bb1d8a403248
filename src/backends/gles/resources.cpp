#include "backends/gles/resources.h"

#include "base/ranges.h"

#include <cstring>

namespace verso::gles {

// A uniform block's size is a multiple of 16 bytes to GL, and the range bound to it must be as long.
Buffer::Buffer(DeviceContext& gpu, uint64_t size, Usage usage, std::string label)
    : gpu_(gpu), size_(round_up<uint64_t>(size, 16)), usage_(usage), label_(std::move(label)) {}

Buffer::~Buffer() { gpu_.gl.DeleteBuffers(1, &name_); }

void Buffer::allocate() {
    const Gl& gl = gpu_.gl;
    if (!name_) gl.GenBuffers(1, &name_);
    // WebGL decides at the first binding whether a buffer is for indices.
    if (holds_indices() && gpu_.context.owner == Context::Owner::browser) gl.BindBuffer(GL_ELEMENT_ARRAY_BUFFER, name_);
    gl.BindBuffer(GL_COPY_WRITE_BUFFER, name_);
    gl.BufferData(GL_COPY_WRITE_BUFFER, GLsizeiptr(size_), nullptr,
                  has(usage_, Usage::uniform) ? GL_DYNAMIC_DRAW : GL_STATIC_DRAW);
    gl.label(GL_BUFFER, name_, label_);
}

void Buffer::reserve(uint64_t size) {
    if (size <= size_) return;
    size_ = size;
    allocate();
}

void Buffer::write(uint64_t offset, Bytes bytes) const {
    gpu_.gl.BindBuffer(GL_COPY_WRITE_BUFFER, name_);
    gpu_.gl.BufferSubData(GL_COPY_WRITE_BUFFER, GLintptr(offset), GLsizeiptr(bytes.size()), bytes.data());
}

void Buffer::read(uint64_t offset, MutableBytes bytes) const {
    const Gl& gl = gpu_.gl;
    const auto size = GLsizeiptr(bytes.size());
    gl.BindBuffer(GL_COPY_READ_BUFFER, name_);
    if (gl.GetBufferSubData) return gl.GetBufferSubData(GL_COPY_READ_BUFFER, GLintptr(offset), size, bytes.data());
    if (const void* mapping = gl.MapBufferRange(GL_COPY_READ_BUFFER, GLintptr(offset), size, GL_MAP_READ_BIT)) {
        std::memcpy(bytes.data(), mapping, bytes.size());
        gl.UnmapBuffer(GL_COPY_READ_BUFFER);
    }
}

void Buffer::copy_from(const Buffer& source, uint64_t source_offset, uint64_t offset, uint64_t size) const {
    if (gpu_.at_webgl2_level && holds_indices() != source.holds_indices()) {
        // WebGL lets no bytes pass between an index buffer and another kind, but through the host.
        std::vector<std::byte> bytes(size);
        source.read(source_offset, bytes);
        return write(offset, bytes);
    }
    const Gl& gl = gpu_.gl;
    gl.BindBuffer(GL_COPY_READ_BUFFER, source.name_);
    gl.BindBuffer(GL_COPY_WRITE_BUFFER, name_);
    gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, GLintptr(source_offset), GLintptr(offset),
                         GLsizeiptr(size));
}

std::byte* Buffer::map_persistently(GLenum target, GLbitfield access) {
    const Gl& gl = gpu_.gl;
    access |= GL_MAP_READ_BIT | GL_MAP_PERSISTENT_BIT_EXT | GL_MAP_COHERENT_BIT_EXT;
    gl.GenBuffers(1, &name_);
    gl.BindBuffer(target, name_);
    gl.BufferStorage(target, GLsizeiptr(size_), nullptr, access | GL_CLIENT_STORAGE_BIT_EXT);
    return static_cast<std::byte*>(gl.MapBufferRange(target, 0, GLsizeiptr(size_), access));
}

void UploadStaging::allocate_on_host() {
    host_.reset(new (std::nothrow) std::byte[size_]);
    bytes_ = host_.get();
}

void DownloadStaging::allocate() {
    const Gl& gl = gpu_.gl;
    if (gl.BufferStorage) {
        mapping_ = map_persistently(GL_PIXEL_PACK_BUFFER, GL_MAP_READ_BIT);
        return;
    }
    gl.GenBuffers(1, &name_);
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, name_);
    gl.BufferData(GL_PIXEL_PACK_BUFFER, GLsizeiptr(size_), nullptr, GL_STREAM_READ);
}

void DownloadStaging::before_writes(uint64_t size) {
    const Gl& gl = gpu_.gl;
    // Chromium copies all of a buffer at each fence, and logs a warning if it still has the last copy. For a small
    // read, both cost more than new storage does.
    constexpr uint64_t most_renewed_bytes = 1 << 20;
    if (gpu_.context.owner == Context::Owner::browser && size_ <= most_renewed_bytes) {
        gl.BindBuffer(GL_PIXEL_PACK_BUFFER, name_);
        gl.BufferData(GL_PIXEL_PACK_BUFFER, GLsizeiptr(size), nullptr, GL_STREAM_READ);
    }
    if (gl.BufferStorage || !mapping_) return;
    gl.BindBuffer(GL_PIXEL_PACK_BUFFER, name_);
    gl.UnmapBuffer(GL_PIXEL_PACK_BUFFER);
    mapping_ = nullptr;
}

void DownloadStaging::fetch(uint64_t size) {
    const Gl& gl = gpu_.gl;
    fetched_ = size;
    if (gl.GetBufferSubData) {
        if (copy_.size() < size) copy_.resize(size);
        read(0, std::span(copy_).first(size));
        bytes_ = copy_.data();
        return;
    }
    if (!gl.BufferStorage) {
        gl.BindBuffer(GL_PIXEL_PACK_BUFFER, name_);
        mapping_ =
            static_cast<std::byte*>(gl.MapBufferRange(GL_PIXEL_PACK_BUFFER, 0, GLsizeiptr(size), GL_MAP_READ_BIT));
    }
    bytes_ = mapping_;
}

void DownloadStaging::patch(uint64_t offset, uint64_t value) {
    if (!bytes_) return;
    if (bytes_ == mapping_) { // It is mapped only for reading.
        copy_.assign(mapping_, mapping_ + fetched_);
        bytes_ = copy_.data();
    }
    std::memcpy(bytes_ + offset, &value, sizeof value);
}

GLenum gl_target(TextureType type) {
    constexpr std::array<GLenum, 5> targets{GL_TEXTURE_2D, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_3D, GL_TEXTURE_CUBE_MAP,
                                            GL_TEXTURE_CUBE_MAP_ARRAY};
    return targets[size_t(type)];
}

Texture::Texture(DeviceContext& gpu, const TextureInfo& info, std::string label)
    : info(info), gpu_(gpu), label_(std::move(label)), target_(gl_target(info.type)), shown_(info.levels) {
    if (info.samples == 1) return;
    // A renderbuffer will do, unless it may be fetched from or drawn to through a view.
    const bool may_be_viewed = gpu.gl.TextureView && info_of(info.format).twin != Format::none;
    const bool may_be_fetched = gpu.adapter.features.has(Feature::multisample_fetch) && has(info.usage, Usage::sampled);
    target_ = may_be_viewed || may_be_fetched ? GL_TEXTURE_2D_MULTISAMPLE : GL_RENDERBUFFER;
}

Texture::~Texture() {
    const auto release = [&](GLuint name) {
        auto& [pass, source, destination] = gpu_.framebuffers;
        for (Framebuffer* framebuffer : {&pass, &source, &destination}) framebuffer->forget(name);
        (target_ == GL_RENDERBUFFER ? gpu_.gl.DeleteRenderbuffers : gpu_.gl.DeleteTextures)(1, &name);
    };
    for (const View& view : views_) release(view.name);
    if (name_) release(name_);
}

void Texture::allocate_as(GLenum format) {
    const Gl& gl = gpu_.gl;
    const auto width = GLsizei(info.size.width), height = GLsizei(info.size.height);
    if (target_ == GL_RENDERBUFFER) {
        gl.GenRenderbuffers(1, &name_);
        gl.BindRenderbuffer(target_, name_);
        gl.RenderbufferStorageMultisample(target_, info.samples, format, width, height);
        return gl.label(GL_RENDERBUFFER, name_, label_);
    }
    gl.GenTextures(1, &name_);
    gl.BindTexture(target_, name_);
    if (target_ == GL_TEXTURE_2D_MULTISAMPLE)
        gl.TexStorage2DMultisample(target_, info.samples, format, width, height, GL_TRUE);
    else if (info.type != TextureType::flat && info.type != TextureType::cube)
        gl.TexStorage3D(target_, info.levels, format, width, height, info.layers);
    else
        gl.TexStorage2D(target_, info.levels, format, width, height);
    if (info.samples == 1) {
        // A storage image has no sampler, and is incomplete if its own filters do not suit its format.
        gl.TexParameteri(target_, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
        gl.TexParameteri(target_, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    gl.label(GL_TEXTURE, name_, label_);

    // Until a framebuffer is checked with it, NVIDIA gives a texture no device memory, and takes its uploads through a
    // host copy, twenty times as slowly. In a browser the check would wait for another process.
    if (gpu_.context.owner == Context::Owner::browser || info_of(info.format).is_compressed()) return;
    Framebuffer framebuffer(gl, GL_DRAW_FRAMEBUFFER);
    framebuffer.bind(attachment(0, 0));
    gl.CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER);
}

GLenum Texture::target_for(const core::TextureView& view) const {
    return info.samples > 1 ? target_ : gl_target(view.type);
}

Attachment Texture::attachment(uint32_t level, uint32_t layer, Format format) {
    const FormatInfo& stored = info_of(info.format);
    Attachment attachment{name_, target_, GLint(level), GLint(layer), GL_COLOR_BUFFER_BIT};
    if (stored.is_depth()) attachment.aspects = GL_DEPTH_BUFFER_BIT | (stored.stencil ? GL_STENCIL_BUFFER_BIT : 0);
    if (info.type == TextureType::cube)
        attachment.target = GL_TEXTURE_CUBE_MAP_POSITIVE_X + std::exchange(attachment.layer, 0);
    if (format != Format::none && format != info.format)
        attachment.name = name_for({nullptr, format, info.type, 0, info.levels, 0, info.layers});
    return attachment;
}

GLuint Texture::name_for(const core::TextureView& view) {
    const Gl& gl = gpu_.gl;
    const uint32_t layers = info.type == TextureType::volume ? 1 : view.layers;
    const bool is_whole = view.format == info.format && view.type == info.type && view.levels == info.levels &&
                          (info.type == TextureType::volume || layers == info.layers);
    if (is_whole || !gl.TextureView) return name_;

    const auto fields = [](const core::TextureView& of) {
        return std::tuple(of.format, of.type, of.first_level, of.levels, of.first_layer, of.layers);
    };
    for (const View& made : views_)
        if (fields(made.of) == fields(view)) return made.name;
    GLuint name = 0;
    gl.GenTextures(1, &name);
    gl.TextureView(name, target_for(view), name_, info_of(view.format).gl, view.first_level, view.levels,
                   view.first_layer, layers);
    return views_.emplace_back(View{view, name}).name;
}

bool Texture::shows_levels(const core::TextureView& view) const {
    return gpu_.gl.TextureView || (first_shown_ == view.first_level && shown_ == view.levels);
}

void Texture::show_levels(const core::TextureView& view) {
    if (shows_levels(view)) return;
    first_shown_ = view.first_level;
    shown_ = view.levels;
    gpu_.gl.TexParameteri(target_, GL_TEXTURE_BASE_LEVEL, GLint(first_shown_));
    gpu_.gl.TexParameteri(target_, GL_TEXTURE_MAX_LEVEL, GLint(first_shown_ + shown_ - 1));
}

Sampler::Sampler(DeviceContext& gpu, const SamplerDesc& desc, std::string label)
    : gpu_(gpu), desc_(desc), label_(std::move(label)) {}

Sampler::~Sampler() { gpu_.gl.DeleteSamplers(1, &name_); }

void Sampler::allocate() {
    constexpr std::array wraps{GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT};
    constexpr GLint minify[2][2] = {{GL_NEAREST_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_LINEAR},
                                    {GL_LINEAR_MIPMAP_NEAREST, GL_LINEAR_MIPMAP_LINEAR}};
    const Gl& gl = gpu_.gl;
    gl.GenSamplers(1, &name_);
    gl.SamplerParameteri(name_, GL_TEXTURE_MAG_FILTER, desc_.magnify == Filter::linear ? GL_LINEAR : GL_NEAREST);
    gl.SamplerParameteri(name_, GL_TEXTURE_MIN_FILTER, minify[size_t(desc_.minify)][size_t(desc_.mip)]);
    gl.SamplerParameteri(name_, GL_TEXTURE_WRAP_S, wraps[size_t(desc_.wrap_u)]);
    gl.SamplerParameteri(name_, GL_TEXTURE_WRAP_T, wraps[size_t(desc_.wrap_v)]);
    gl.SamplerParameteri(name_, GL_TEXTURE_WRAP_R, wraps[size_t(desc_.wrap_w)]);
    gl.SamplerParameterf(name_, GL_TEXTURE_MIN_LOD, desc_.min_level);
    gl.SamplerParameterf(name_, GL_TEXTURE_MAX_LOD, desc_.max_level);
    if (desc_.compare) {
        gl.SamplerParameteri(name_, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
        gl.SamplerParameteri(name_, GL_TEXTURE_COMPARE_FUNC, GLint(gl_compare(*desc_.compare)));
    }
    if (desc_.anisotropy > 1) gl.SamplerParameterf(name_, GL_TEXTURE_MAX_ANISOTROPY_EXT, float(desc_.anisotropy));
    gl.label(GL_SAMPLER, name_, label_);
}

} // namespace verso::gles
