// Descriptor set layouts and descriptor sets.
#pragma once

#include "backends/vulkan/logical_device.h"

namespace verso::vulkan {

/// A layout keeps the pools of its own sets. All are alike, so a pool never fragments and a set is simply reused.
class Layout : public core::DriverObject {
public:
    Layout(const LogicalDevice& gpu, Object<VkDescriptorSetLayout> layout,
           std::vector<VkDescriptorPoolSize> needs_of_one_set)
        : handle(std::move(layout)), gpu_(gpu), needs_of_one_set_(std::move(needs_of_one_set)) {}

    Result<VkDescriptorSet> take_set();
    void give_back(VkDescriptorSet set);

    const Object<VkDescriptorSetLayout> handle;

private:
    Result<void> add_pool();

    const LogicalDevice& gpu_;
    std::vector<VkDescriptorPoolSize> needs_of_one_set_;
    std::mutex mutex_;
    std::vector<Object<VkDescriptorPool>> pools_;
    std::vector<VkDescriptorSet> free_sets_;
};

struct BindingSet : core::DriverObject {
    BindingSet(Layout& layout, VkDescriptorSet handle) : layout(layout), handle(handle) {}
    ~BindingSet() override { layout.give_back(handle); }

    Layout& layout;
    VkDescriptorSet handle;
};

Result<Object<VkDescriptorSetLayout>> make_set_layout(const LogicalDevice& gpu,
                                                      std::span<const VkDescriptorSetLayoutBinding> bindings);
/// A set of the back end's own, whose bindings are all `block` with a dynamic offset. It lasts as long as `pool`.
Result<VkDescriptorSet> make_dynamic_set(const LogicalDevice& gpu, VkDescriptorSetLayout layout,
                                         std::span<const VkDescriptorSetLayoutBinding> bindings,
                                         const VkDescriptorBufferInfo& block, Object<VkDescriptorPool>& pool);

core::NativeResult make_layout(const LogicalDevice& gpu, const core::LayoutRecord& record);
core::NativeResult make_binding_set(const LogicalDevice& gpu, const core::BindingSetRecord& record);

} // namespace verso::vulkan
