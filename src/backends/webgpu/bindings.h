// Layouts, bind groups and the buffer that stands in for push constants.
//
// A WebGPU layout must say whether each float texture can be filtered, and GLSL does not: a sampler2D takes a depth
// texture as gladly as a color one. So a layout has a variant for each set of unfilterable slots, a binding set picks
// the one that its resources need, and a pipeline is made again for each new combination that it meets.
#pragma once

#include "backends/webgpu/api.h"
#include "core/seam/process_exit.h"

#include <map>
#include <mutex>

namespace verso::webgpu {

/// Two bits for each slot: one if its texture cannot be filtered, and one if its sampler is bound as not filtering.
using Unfiltered = uint64_t;
static_assert(max_slots <= 32);
constexpr Unfiltered texture_bit(uint32_t slot) { return Unfiltered(1) << slot; }
constexpr Unfiltered sampler_bit(uint32_t slot) { return texture_bit(slot) << max_slots; }

class Layout : public core::DriverObject {
public:
    Layout(WGPUDevice device, const core::LayoutRecord& record) : device_(device), entries_(record.entries) {}

    WGPUBindGroupLayout variant(Unfiltered unfiltered);

private:
    WGPUDevice device_;
    std::vector<core::LayoutRecord::Entry> entries_;
    std::mutex mutex_;
    std::map<Unfiltered, Ref<WGPUBindGroupLayout>> variants_;
};

struct BindingSet : core::DriverObject {
    BindingSet(WGPUDevice device, const core::BindingSetRecord& record, bool float32_filtering);

    Unfiltered unfiltered = 0;
    Ref<WGPUBindGroup> group;
};

/// Gathers a submission's constants, so that one write uploads them all.
///
/// WebGPU promises only four groups. So for a pipeline with `scissors_in_shader`, the constants' group has a wider form
/// that also holds the scissor's corner, as core/seam/scissor_patch.h describes.
class ConstantsBuffer {
public:
    ConstantsBuffer(WGPUDevice device, WGPUQueue queue, const AdapterInfo& adapter, uint32_t alignment);

    /// Returns the block's dynamic offset in `group()`, which this call may have replaced.
    uint32_t append(Bytes block);
    /// Comes before the submit.
    void upload();

    WGPUBindGroupLayout layout(bool with_scissor) const { return layouts_[with_scissor].get(); }
    WGPUBindGroup group(bool with_scissor) const { return groups_[with_scissor].get(); }
    /// The wider group's dynamic offsets.
    std::array<uint32_t, 3> offsets_of(uint32_t constants, const Region& scissor) const;
    /// For the unused sets that come before the constants' own.
    WGPUBindGroup empty_group() const { return empty_group_.get(); }

private:
    void replace_buffer(size_t least_bytes);

    WGPUDevice device_;
    WGPUQueue queue_;
    uint32_t alignment_;
    std::array<Ref<WGPUBindGroupLayout>, 2> layouts_;
    std::array<Ref<WGPUBindGroup>, 2> groups_;
    Ref<WGPUBindGroup> empty_group_;
    Ref<WGPUBuffer> buffer_, scissor_table_;
    size_t capacity_ = 0;
    std::vector<std::byte> gathered_, uploaded_;
};

} // namespace verso::webgpu
