// GL objects. Each is constructed on the caller's thread, from a copy of what it needs of its record; `allocate`, every
// other call and the destructor run as jobs. `allocate` may run on a worker, so it uses nothing that contexts do not
// share.
#pragma once

#include "backends/gles/framebuffers.h"
#include "backends/gles/probe.h"
#include "backends/gles/workers.h"

namespace verso::gles {

/// What all of one device's objects share: its context, what that can do, and its framebuffers.
struct DeviceContext : Capabilities {
    DeviceContext(Context& context, Capabilities capabilities)
        : Capabilities(std::move(capabilities)), context(context), framebuffers(gl) {}

    Context& context;
    Framebuffers framebuffers;
};

/// Owns a GL object on core's behalf. Any thread may drop it, so it destroys the object in a job.
template <class Object>
class ContextObject : public core::DriverObject {
public:
    ContextObject(Context& context, std::unique_ptr<Object> object) : object(object.release()), context_(context) {}
    ~ContextObject() override {
        const auto destroy = [object = object, maker = maker] {
            delete object;
            if (maker) maker->free_deleted();
        };
        // A toolkit may close its window as soon as the surface is gone.
        std::is_same_v<Object, ContextSurface> ? context_.run(destroy) : context_.post(destroy);
    }

    Object* const object;
    Worker* maker = nullptr; ///< Unless the drawing context made it.

private:
    Context& context_;
};

template <class Object>
Object& object_of(const core::Record* record) {
    return *record->as<ContextObject<Object>>().object;
}

class Buffer : public core::Native {
public:
    Buffer(DeviceContext& gpu, uint64_t size, Usage usage, std::string label = {});
    Buffer(DeviceContext& gpu, const core::BufferRecord& record)
        : Buffer(gpu, record.size, record.usage, record.label) {}
    ~Buffer() override;
    void allocate();
    /// For scratch: makes it at least this large, perhaps losing its contents.
    void reserve(uint64_t size);

    GLuint name() const { return name_; }
    bool holds_indices() const { return has(usage_, Usage::index); }

    void write(uint64_t offset, Bytes bytes) const;
    /// Stalls until the GPU has caught up.
    void read(uint64_t offset, MutableBytes bytes) const;
    void copy_from(const Buffer& source, uint64_t source_offset, uint64_t offset, uint64_t size) const;

protected:
    /// In place of `allocate`: puts it in cached host memory, which stays mapped.
    std::byte* map_persistently(GLenum target, GLbitfield access);

    DeviceContext& gpu_;
    GLuint name_ = 0;
    uint64_t size_;

private:
    Usage usage_;
    std::string label_;
};

/// Plain host memory, which is WebGL2's only way, or a mapped buffer that the GPU can copy from by itself.
class UploadStaging : public Buffer {
public:
    UploadStaging(DeviceContext& gpu, const core::StagingRecord& record) : Buffer(gpu, record.size, Usage::none) {}
    /// Needs no job.
    void allocate_on_host();
    void allocate_mapped() { bytes_ = map_persistently(GL_PIXEL_UNPACK_BUFFER, GL_MAP_WRITE_BIT); }

    /// Null if there was no room.
    std::byte* bytes() const { return bytes_; }

private:
    std::unique_ptr<std::byte[]> host_;
    std::byte* bytes_ = nullptr;
};

/// A pack buffer. It stays mapped where the driver allows, is mapped between uses elsewhere, and in a browser, which
/// has no mapping, is copied out.
class DownloadStaging : public Buffer {
public:
    DownloadStaging(DeviceContext& gpu, const core::StagingRecord& record)
        : Buffer(gpu, record.size, Usage::readback) {}
    void allocate();

    /// Comes before a submission that writes its first `size` bytes.
    void before_writes(uint64_t size);
    /// Once the writes' fence has passed.
    void fetch(uint64_t size);
    /// Changes fetched bytes, for the answers that GL gives only to the host.
    void patch(uint64_t offset, uint64_t value);
    /// What was fetched; null if mapping failed.
    std::byte* bytes() const { return bytes_; }

private:
    std::byte *mapping_ = nullptr, *bytes_ = nullptr;
    uint64_t fetched_ = 0;
    std::vector<std::byte> copy_;
};

class Texture : public core::Native {
public:
    Texture(DeviceContext& gpu, const TextureInfo& info, std::string label = {});
    Texture(DeviceContext& gpu, const core::TextureRecord& record) : Texture(gpu, record.info, record.label) {}
    ~Texture() override;
    void allocate() { allocate_as(info_of(info.format).gl); }
    void allocate_as(GLenum format);

    const TextureInfo info;
    GLuint name() const { return name_; }
    GLenum target() const { return target_; }
    GLenum target_for(const core::TextureView& view) const;

    /// `format` may be the sRGB twin.
    Attachment attachment(uint32_t level, uint32_t layer, Format format = Format::none);
    /// The name under which a shader sees this view. Without texture views it is the texture's own: see `show_levels`.
    GLuint name_for(const core::TextureView& view);
    /// Without texture views: limits the texture, which must be bound, to the view's levels.
    void show_levels(const core::TextureView& view);
    bool shows_levels(const core::TextureView& view) const;
    bool shows_level(uint32_t level) const { return level >= first_shown_ && level < first_shown_ + shown_; }
    core::TextureView whole_view() const { return {nullptr, info.format, info.type, 0, info.levels, 0, info.layers}; }

    /// Around a submission's use of it. A texture that stands for a host's keeps in step here.
    virtual void on_barrier(uint16_t /*before*/, uint16_t /*after*/) {}

protected:
    DeviceContext& gpu_;

private:
    struct View {
        core::TextureView of;
        GLuint name;
    };

    std::string label_;
    GLuint name_ = 0;
    GLenum target_;
    uint32_t first_shown_ = 0, shown_ = 0;
    std::vector<View> views_;
};

class Sampler : public core::Native {
public:
    Sampler(DeviceContext& gpu, const SamplerDesc& desc, std::string label = {});
    Sampler(DeviceContext& gpu, const core::SamplerRecord& record) : Sampler(gpu, record.desc, record.label) {}
    ~Sampler() override;
    void allocate();

    GLuint name() const { return name_; }

private:
    DeviceContext& gpu_;
    SamplerDesc desc_;
    std::string label_;
    GLuint name_ = 0;
};

GLenum gl_target(TextureType type);
/// Both count never, less, equal, less or equal, greater, not equal, greater or equal, always.
inline GLenum gl_compare(Compare compare) { return GL_NEVER + GLenum(compare); }

} // namespace verso::gles
