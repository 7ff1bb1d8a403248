// Core's side of each resource: the record that back ends see, and what core tracks about it.
#pragma once

#include "core/seam/command_stream.h"
#include "core/seam/refusal.h"

#include <atomic>

namespace verso::core {

class Registry;

enum class ResourceKind : uint8_t { buffer, texture, sampler, group, pipeline, query_set, host_memory, surface };
inline constexpr std::array resource_kind_names{"buffer",   "texture",   "sampler",           "group",
                                                "pipeline", "query set", "registered memory", "surface"};

/// Counted by its owner and by the groups, readers and open passes that hold it, under the device's lock. Work in
/// flight holds no count: a resource that nobody holds is retired, and freed once all earlier work is done.
class Resource {
public:
    Resource() = default;
    Resource(const Resource&) = delete;
    Resource& operator=(const Resource&) = delete;
    virtual ~Resource();

    virtual Record& record() = 0;
    /// Gives up what it holds, on retiring.
    virtual void let_go() {}
    /// Destroys the driver's side, which needs no lock. The rest stays, since an open pass may still look at it.
    virtual void destroy_native() { record().native.reset(); }
    /// Marks it as going with the device, while the caller still holds it.
    virtual void abandon() { record().abandoned = true; }

    /// A caller can copy an id between handles of different kinds, so a handle's type proves nothing.
    template <class T>
    bool is() const {
        return kind_ == T::kind;
    }

    void hold() { ++holders_; }
    void release();

    /// Whether its handle has gone stale. Passes read it without the lock.
    std::atomic<bool> dropped = false;

private:
    friend class Registry;
    friend class RetiredResources;
    ResourceKind kind_{};
    Registry* registry_ = nullptr;
    Resource *older_ = nullptr, *newer_ = nullptr, *next_retired_ = nullptr;
    uint32_t holders_ = 0;
    uint64_t bytes_ = 0;
};

template <class T>
class Ref {
public:
    Ref() = default;
    explicit Ref(T* resource) : resource_(resource) {
        if (resource_) resource_->hold();
    }
    Ref(Ref&& other) noexcept : resource_(std::exchange(other.resource_, nullptr)) {}
    Ref& operator=(Ref&& other) noexcept {
        Ref taken(std::move(other));
        std::swap(resource_, taken.resource_);
        return *this;
    }
    ~Ref() {
        if (resource_) resource_->release();
    }

    explicit operator bool() const { return resource_ != nullptr; }
    T* get() const { return resource_; }
    T* operator->() const { return resource_; }
    T& operator*() const { return *resource_; }

private:
    T* resource_ = nullptr;
};

template <ResourceKind Kind, class RecordType>
struct ResourceOf : Resource, RecordType {
    static constexpr ResourceKind kind = Kind;
    static constexpr std::string_view kind_name = resource_kind_names[size_t(Kind)];

    Record& record() override { return *this; }
    operator Subject() const { return {kind_name, this->label}; }
};

/// Commands that have their place in the queue, but are put off until a later one needs them before it.
class HeldBack {
public:
    virtual void record_held_back() = 0;

protected:
    ~HeldBack() = default;
};

using BindingSets = std::vector<std::unique_ptr<BindingSetRecord>>;

/// A resource that owns binding sets, which go before it does.
template <ResourceKind Kind, class RecordType>
struct ResourceWithSets : ResourceOf<Kind, RecordType> {
    BindingSets sets;

    void destroy_native() override {
        for (const std::unique_ptr<BindingSetRecord>& set : sets) set->native.reset();
        Resource::destroy_native();
    }
    void abandon() override {
        for (const std::unique_ptr<BindingSetRecord>& set : sets) set->abandoned = true;
        Resource::abandon();
    }
};

/// A buffer or a texture. Its sets are those of core's pack shaders.
template <ResourceKind Kind, class RecordType>
struct ResourceWithContents : ResourceWithSets<Kind, RecordType> {
    /// Before any use: records the rest of a write that is going out in pieces.
    void finish_write() {
        if (unfinished_write) [[unlikely]]
            std::exchange(unfinished_write, nullptr)->record_held_back();
    }

    HeldBack* unfinished_write = nullptr;
};

struct BufferResource : ResourceWithContents<ResourceKind::buffer, BufferRecord> {
    uint64_t length = 0; ///< As the caller gave it; `size` is rounded up.
    uint16_t access = Access::none, wanted = Access::none;
    uint64_t copied_begin = 0, copied_end = 0; ///< Spans all that was copied in since its last barrier.
};

struct SubresourceRange {
    uint32_t first_level = 0, levels = 0, first_layer = 0, layers = 0;
    bool operator==(const SubresourceRange&) const = default;
};

struct TextureResource : ResourceWithContents<ResourceKind::texture, TextureRecord> {
    /// One level of one layer, or of a whole volume.
    struct Subresource {
        uint16_t access = Access::none, wanted = Access::none;
        bool filled = false; ///< Otherwise it is zeroed before its next use.
    };

    uint32_t tracked_layers() const { return info.type == TextureType::volume ? 1 : info.layers; }
    Subresource& at(uint32_t level, uint32_t layer) { return subresources[level * tracked_layers() + layer]; }

    Usage usage = Usage::none; ///< As the caller gave it; `info` has what the driver must allow.
    std::vector<Subresource> subresources;
};

struct SamplerResource : ResourceOf<ResourceKind::sampler, SamplerRecord> {};

struct GroupResource : ResourceWithSets<ResourceKind::group, Record> {
    struct Entry : BindingSetRecord::Entry {
        uint32_t slot = 0;
        bool to_the_end = false; ///< The buffer's range was left open.
    };

    void let_go() override { held.clear(); }

    std::vector<Entry> entries;
    std::vector<Ref<Resource>> held;
};

/// What must agree between a pipeline and a pass.
struct TargetFormats {
    std::array<Format, max_color_targets> color{};
    Format depth = Format::none;
    uint8_t samples = 1;
    bool operator==(const TargetFormats&) const = default;
};

struct PipelineResource : ResourceOf<ResourceKind::pipeline, PipelineRecord> {
    struct VertexInput {
        uint32_t stride, extent; ///< The extent is the end of the last attribute.
        bool per_instance;
    };
    struct EntryPlace {
        uint32_t set, entry;
    };
    struct SamplerPair {
        EntryPlace texture, sampler;
    };

    TargetFormats targets;
    bool writes_depth_or_stencil = false;
    std::vector<VertexInput> vertex_inputs;
    std::vector<SamplerPair> sampler_pairs;
    std::vector<EntryPlace> written;  ///< The storage bindings that it writes.
    uint32_t own_constants_bytes = 0; ///< What the caller gives. Core adds the draw's bases, if a shader reads them.
    bool reads_base_vertex = false, reads_base_instance = false;
};

struct QuerySetResource : ResourceOf<ResourceKind::query_set, QuerySetRecord> {
    std::vector<bool> written;
};

/// It has a native side only if the driver imported it.
struct HostMemoryResource : ResourceOf<ResourceKind::host_memory, StagingRecord> {
    /// The caller may free the memory next, and no read is writing to it.
    void let_go() override { native.reset(); }

    MutableBytes memory;
};

struct SurfaceResource : ResourceOf<ResourceKind::surface, SurfaceRecord> {};

/// Commands point to records as constants. These lead back to the resources around them.
inline TextureResource& resource_of(const TextureRecord* record) {
    return static_cast<TextureResource&>(*const_cast<TextureRecord*>(record));
}
inline BufferResource& resource_of(const BufferRecord* record) {
    return static_cast<BufferResource&>(*const_cast<BufferRecord*>(record));
}

} // namespace verso::core
