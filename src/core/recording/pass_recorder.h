// Turns self-contained draws into commands that set only what changed. A draw takes the device's lock only for a
// resource that is new to the pass, and allocates nothing once the recorder has seen a pass as large.
#pragma once

#include "core/queue/scheduler.h"
#include "core/recording/attachments.h"
#include "core/recording/fitting.h"

namespace verso::core {

class PassRecorder {
public:
    PassRecorder(const Traits& traits, const Registry& registry, Factory& factory, Scheduler& scheduler,
                 Encoder& encoder);

    void draw(const Draw& draw);

    // Under the device's lock.

    void begin(const PassDesc& desc);
    Result<void> submit();
    /// Lets go of the pass's resources.
    void clear();

private:
    static constexpr uint32_t no_index = UINT32_MAX;

    /// A resource that the pass uses.
    struct Held {
        ResourceId id;
        uint16_t access = Access::none; ///< Of a buffer.
        uint32_t last_fit = no_index;   ///< Of a group.
        Ref<Resource> resource;
    };
    /// A group as it fits one layout. A group's fits form a chain.
    struct Fit {
        const LayoutRecord* layout;
        const BindingSetRecord* bindings;
        uint32_t earlier;
    };
    /// What the commands so far have set.
    struct Current {
        const PipelineResource* pipeline = nullptr;
        BoundSets sets{};
        std::array<command::SetVertexBuffer, max_vertex_buffers> vertices{};
        command::SetIndexBuffer indices{};
        std::optional<Viewport> viewport;
        std::optional<Region> scissor;
        std::optional<std::array<float, 4>> blend_constant;
        std::optional<uint8_t> stencil_reference;
        std::optional<uint32_t> query;
        bool plain = false; ///< Viewport, scissor, blend constant, stencil reference and query are all the defaults.
    };

    /// What has been checked for earlier draws. A draw that gives the same, or less, is not checked again.
    struct Checked {
        static constexpr ResourceId no_id{no_index, no_index, no_index};

        ResourceId pipeline = no_id;
        std::array<ResourceId, max_groups> groups{no_id, no_id, no_id};
        std::array<BufferSlice, max_vertex_buffers> vertices;
        BufferSlice indices;
        IndexFormat index_format{};
        uint64_t elements = 0, instances = 0; ///< The ends of their ranges in those buffers. 0 is none.
    };
    /// What each draw needs of its pipeline.
    struct Needs {
        uint32_t sets = 0; ///< A bit for each.
        uint32_t vertex_buffers = 0, constants_bytes = 0, readable_bytes = 0;
        bool checks_together = false, takes_bases = false;
    };

    Subject subject() const { return {"pass", label_}; }
    Result<void> begin_queries(const QuerySetHandle& set);

    template <class T>
    Held* hold(ResourceId id);
    template <class T>
    Held* hold_new(ResourceId id);
    const BufferResource* use_buffer(const BufferHandle& handle, Usage usage, uint16_t access);
    const BindingSetRecord* use_group(const GroupHandle& handle, uint32_t set);
    const BindingSetRecord* fit_new(Held& group, uint32_t set);

    [[gnu::cold]] void reject_for_memory();

    // Each of these returns false once it has kept an error.
    [[gnu::cold]] bool reject(Error error);
    bool set_pipeline(const PipelineHandle& handle);
    bool set_groups(const Groups& groups);
    bool set_constants(const Draw& draw);
    bool add_bases(const Draw& draw, size_t offset);
    bool has_checked_geometry(const Draw& draw) const;
    bool set_geometry(const Draw& draw);
    bool set_vertices(const Draw& draw);
    bool set_indices(const Draw& draw);
    bool set_rectangles(const Draw& draw);
    bool set_references(const Draw& draw);
    bool set_query(std::optional<uint32_t> query);
    bool draw_indirect(const Draw& draw);

    const Registry& registry_;
    Factory& factory_;
    Scheduler& scheduler_;
    Encoder& encoder_;
    const uint32_t constants_alignment_;
    std::string label_;
    std::optional<Error> error_;
    uint64_t draws_ = 0; ///< Those begun, up to the one that has the error.
    Attachments attachments_;
    Ref<QuerySetResource> occlusion_;
    std::vector<bool> queried_;

    std::vector<Held> held_;
    /// From a handle's index to its place in `held_`. It is never cleared: a place counts only if its id matches.
    std::vector<uint32_t> places_;
    std::vector<Fit> fits_;

    Current current_;
    Checked checked_;
    Needs needs_;
    uint64_t withdrawals_seen_ = 0;
    CommandStream commands_;
    std::vector<std::byte> constants_;
    size_t constants_used_ = 0;
    size_t constants_end_ = 0; ///< Of what a driver may read for the last draw.
};

} // namespace verso::core
