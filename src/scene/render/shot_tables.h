// The cameras, lights, objects and poses of all the views of an atlas, as plain arrays that are uploaded once. A draw
// finds its own by the indices in its constants. WebGL2 has no storage buffers and binds 16 KiB of uniforms, so an
// array is cut into pages, and the group at set 1 holds one page of each.
#pragma once

#include <verso/kit/environment.h>

#include "scene/render/shot.h"

namespace verso::scene {

constexpr size_t page_bytes = 16 << 10;

/// The device's side of one array.
class PageBuffers {
public:
    explicit PageBuffers(std::string_view label) : label_(label) {}

    /// Returns whether that took a new buffer.
    Result<bool> upload(Device& device, Bytes pages);
    Binding binding(uint32_t slot, uint32_t page) const;

private:
    std::string_view label_;
    std::vector<Buffer> buffers_;
    size_t capacity_ = 0; ///< In pages.
};

template <class Block>
class PagedArray : public PageBuffers {
public:
    static constexpr uint32_t per_page = page_bytes / sizeof(Block);
    using PageBuffers::PageBuffers;

    uint32_t size() const { return size_; }
    void clear() { size_ = 0; }
    /// Goes on to the next page, unless so many blocks still fit in this one.
    void keep_together(size_t count) {
        if (size_ % per_page + count > per_page) size_ += per_page - size_ % per_page;
    }
    void push_back(const Block& block) {
        if (size_ / per_page == pages_.size()) pages_.emplace_back();
        pages_[size_ / per_page].blocks[size_ % per_page] = block;
        ++size_;
    }
    Result<bool> upload(Device& device) {
        const size_t used = size_ / per_page * page_bytes + size_ % per_page * sizeof(Block);
        return PageBuffers::upload(device, bytes_of(pages_).first(used));
    }

private:
    struct alignas(256) Page {
        std::array<Block, per_page> blocks;
    };
    static_assert(sizeof(Page) == page_bytes);

    std::vector<Page> pages_;
    uint32_t size_ = 0;
};

/// What lights a draw.
struct LightTextures {
    const Environment& environment;
    TextureHandle shadow_page{}; ///< Empty unless the draw's shader has a binding for it.
    SamplerHandle nearest{};
};

class ShotTables {
public:
    explicit ShotTables(Device& device) : device_(device) {}

    /// Uploads the shots, and tells each where its entries are.
    Result<void> fill(std::span<Shot> shots);
    /// The group with the pages of one part of a shot. Their indices in those pages go into `draw`.
    Result<GroupHandle> bind(const Shot& shot, const Sighting& seen, const LightTextures& textures, DrawBlock& draw);
    /// The part's group at set 0, with the numbers that its material has in the shot's pose.
    Result<GroupHandle> bind_material(const Shot& shot, const Placed& placed);

private:
    struct Bound {
        Group group;
        ResourceId radiance, shadow_page;
    };

    /// At an offset that a binding can have.
    struct MaterialEntry {
        MaterialBlock block;
        std::array<std::byte, 1024 - sizeof(MaterialBlock)> padding{};
    };

    void add(Shot& shot, const Shot* before);

    Device& device_;
    PagedArray<ViewBlock> views_{"views"};
    PagedArray<LightBlock> lights_{"lights"};
    PagedArray<ObjectBlock> objects_{"objects"};
    PagedArray<ShadowMapBlock> shadow_maps_{"shadow maps"};
    PagedArray<MaterialEntry> materials_{"animated materials"};
    std::map<uint32_t, Group> material_groups_; ///< By their entries.
    Texels poses_;
    Texture pose_table_;
    std::map<std::array<uint32_t, 4>, Bound> groups_; ///< By their pages. That of shadow maps counts from 1.
};

} // namespace verso::scene
