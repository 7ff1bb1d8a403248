#include "backends/vulkan/bindings.h"

#include "backends/vulkan/resources.h"

namespace verso::vulkan {
namespace {

using bundle::BindingKind;

VkDescriptorType descriptor_type_of(BindingKind kind) {
    constexpr std::array types{
        VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
        VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,  VK_DESCRIPTOR_TYPE_SAMPLER,        VK_DESCRIPTOR_TYPE_STORAGE_IMAGE};
    return types[size_t(kind)];
}

VkShaderStageFlags stages_of(const core::LayoutRecord::Entry& entry) {
    VkShaderStageFlags stages = 0;
    if (entry.vertex) stages |= VK_SHADER_STAGE_VERTEX_BIT;
    if (entry.fragment) stages |= VK_SHADER_STAGE_FRAGMENT_BIT;
    if (entry.compute) stages |= VK_SHADER_STAGE_COMPUTE_BIT;
    return stages;
}

Result<VkDescriptorImageInfo> describe_image(BindingKind kind, const core::BindingSetRecord::Entry& entry) {
    VkDescriptorImageInfo image{};
    if (kind == BindingKind::combined_sampler || kind == BindingKind::sampler)
        image.sampler = entry.sampler->as<Sampler>().handle;
    if (kind == BindingKind::sampler) return image;

    const bool storage = kind == BindingKind::storage_image;
    const VkImageUsageFlags usage = storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;
    VERSO_TRY_ASSIGN(image.imageView, entry.view.texture->as<Image>().view(entry.view, usage));
    image.imageLayout = storage ? VK_IMAGE_LAYOUT_GENERAL : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    if (info_of(entry.view.format).is_depth()) image.imageLayout = read_only_depth_layout;
    return image;
}

} // namespace

Result<VkDescriptorSet> Layout::take_set() {
    const std::scoped_lock lock(mutex_);
    if (free_sets_.empty()) VERSO_TRY(add_pool());
    VkDescriptorSet set = free_sets_.back();
    free_sets_.pop_back();
    return set;
}

void Layout::give_back(VkDescriptorSet set) {
    const std::scoped_lock lock(mutex_);
    free_sets_.push_back(set);
}

Result<void> Layout::add_pool() {
    const uint32_t count = 8u << std::min<size_t>(pools_.size(), 7);
    std::vector<VkDescriptorPoolSize> needs = needs_of_one_set_;
    for (VkDescriptorPoolSize& need : needs) need.descriptorCount *= count;
    const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = count,
                                          .poolSizeCount = uint32_t(needs.size()),
                                          .pPoolSizes = needs.data()};
    VERSO_TRY_ASSIGN(auto pool,
                     gpu_.make(gpu_.vkCreateDescriptorPool, gpu_.vkDestroyDescriptorPool, info, "make a group"));

    const std::vector<VkDescriptorSetLayout> layouts(count, handle);
    const VkDescriptorSetAllocateInfo all{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                          .descriptorPool = pool,
                                          .descriptorSetCount = count,
                                          .pSetLayouts = layouts.data()};
    std::vector<VkDescriptorSet> sets(count);
    VERSO_TRY(check(gpu_.vkAllocateDescriptorSets(gpu_.handle, &all, sets.data()), "make a group"));
    pools_.push_back(std::move(pool));
    free_sets_ = std::move(sets);
    return {};
}

Result<Object<VkDescriptorSetLayout>> make_set_layout(const LogicalDevice& gpu,
                                                      std::span<const VkDescriptorSetLayoutBinding> bindings) {
    const VkDescriptorSetLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                               .bindingCount = uint32_t(bindings.size()),
                                               .pBindings = bindings.data()};
    return gpu.make(gpu.vkCreateDescriptorSetLayout, gpu.vkDestroyDescriptorSetLayout, info, "make a group's layout");
}

Result<VkDescriptorSet> make_dynamic_set(const LogicalDevice& gpu, VkDescriptorSetLayout layout,
                                         std::span<const VkDescriptorSetLayoutBinding> bindings,
                                         const VkDescriptorBufferInfo& block, Object<VkDescriptorPool>& pool) {
    constexpr VkDescriptorType type = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    constexpr std::string_view action = "make a group";
    const VkDescriptorPoolSize needs{type, uint32_t(bindings.size())};
    const VkDescriptorPoolCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &needs};
    VERSO_TRY_ASSIGN(pool, gpu.make(gpu.vkCreateDescriptorPool, gpu.vkDestroyDescriptorPool, info, action));

    const VkDescriptorSetAllocateInfo one{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                          .descriptorPool = pool,
                                          .descriptorSetCount = 1,
                                          .pSetLayouts = &layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    VERSO_TRY(check(gpu.vkAllocateDescriptorSets(gpu.handle, &one, &set), action));
    for (const VkDescriptorSetLayoutBinding& binding : bindings) {
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .dstSet = set,
                                         .dstBinding = binding.binding,
                                         .descriptorCount = 1,
                                         .descriptorType = type,
                                         .pBufferInfo = &block};
        gpu.vkUpdateDescriptorSets(gpu.handle, 1, &write, 0, nullptr);
    }
    return set;
}

core::NativeResult make_layout(const LogicalDevice& gpu, const core::LayoutRecord& record) {
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorPoolSize> needs;
    for (const core::LayoutRecord::Entry& entry : record.entries) {
        const VkDescriptorType type = descriptor_type_of(entry.use.kind);
        bindings.push_back(
            {.binding = entry.use.slot, .descriptorType = type, .descriptorCount = 1, .stageFlags = stages_of(entry)});
        needs.push_back({type, 1});
    }
    VERSO_TRY_ASSIGN(auto layout, make_set_layout(gpu, bindings));
    return std::make_unique<Layout>(gpu, std::move(layout), std::move(needs));
}

core::NativeResult make_binding_set(const LogicalDevice& gpu, const core::BindingSetRecord& record) {
    auto& layout = record.layout->as<Layout>();
    VERSO_TRY_ASSIGN(VkDescriptorSet handle, layout.take_set());
    auto set = std::make_unique<BindingSet>(layout, handle);

    for (size_t index = 0; index < record.entries.size(); ++index) {
        const bundle::BindingUse& use = record.layout->entries[index].use;
        const core::BindingSetRecord::Entry& entry = record.entries[index];
        VkDescriptorBufferInfo buffer{};
        VkDescriptorImageInfo image{};
        if (use.kind == BindingKind::uniform_buffer || use.kind == BindingKind::storage_buffer) {
            buffer = {handle_of(entry.buffer), entry.offset, entry.size};
        } else {
            VERSO_TRY_ASSIGN(image, describe_image(use.kind, entry));
        }
        const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                         .dstSet = handle,
                                         .dstBinding = use.slot,
                                         .descriptorCount = 1,
                                         .descriptorType = descriptor_type_of(use.kind),
                                         .pImageInfo = &image,
                                         .pBufferInfo = &buffer};
        gpu.vkUpdateDescriptorSets(gpu.handle, 1, &write, 0, nullptr);
    }
    return set;
}

} // namespace verso::vulkan
