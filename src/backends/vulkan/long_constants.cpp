#include "backends/vulkan/long_constants.h"

#include "backends/vulkan/bindings.h"
#include "base/ranges.h"

#include <cstring>

namespace verso::vulkan {
namespace {

constexpr uint32_t page_bytes = 256 << 10;
constexpr VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1,
                                               VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT |
                                                   VK_SHADER_STAGE_COMPUTE_BIT};

} // namespace

Result<void> LongConstants::start() {
    VERSO_TRY_ASSIGN(layout_, make_set_layout(gpu_, {&binding, 1}));
    return {};
}

void LongConstants::patch(spirv::editing::Editor& module, uint32_t set) {
    const auto block = std::ranges::find_if(module.globals, [](const spirv::editing::Instruction& global) {
        return global.op == spv::OpVariable && global[0] == spv::StorageClassPushConstant;
    });
    if (block == module.globals.end()) return; // Only dead code read them.
    const spirv::editing::Id variable = block->id;
    module.move_variable(variable, spv::StorageClassUniform);
    module.decorate(variable, spv::DecorationDescriptorSet, {set});
    module.decorate(variable, spv::DecorationBinding, {binding.binding});
}

void LongConstants::begin(uint64_t number, uint64_t done) {
    number_ = number;
    done_ = done;
    used_bytes_ = 0;
}

Result<LongConstants::Page> LongConstants::make_page() const {
    Page page;
    const VkBufferCreateInfo info{.size = page_bytes, .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    VERSO_TRY_ASSIGN(page.buffer,
                     make_bound_buffer(gpu_, allocator_, {.label = "constants"}, info, MemoryPurpose::upload, false));
    VERSO_TRY_ASSIGN(page.set, make_dynamic_set(gpu_, layout_, {&binding, 1},
                                                {page.buffer->handle, 0, max_constants_bytes}, page.pool));
    return page;
}

Result<LongConstants::Place> LongConstants::add(Bytes constants) {
    const auto alignment = uint32_t(gpu_.physical.properties.limits.minUniformBufferOffsetAlignment);
    uint32_t offset = round_up(used_bytes_, alignment);
    if (used_bytes_ == 0 || offset + max_constants_bytes > page_bytes) {
        VERSO_TRY(end());
        if (!pages_.empty() && pages_.front().number <= done_) {
            pages_.push_back(std::move(pages_.front()));
            pages_.pop_front();
        } else {
            VERSO_TRY_ASSIGN(Page page, make_page());
            pages_.push_back(std::move(page));
        }
        pages_.back().number = number_;
        offset = 0;
    }
    const Page& page = pages_.back();
    std::memcpy(page.buffer->memory->bytes() + offset, constants.data(), constants.size());
    used_bytes_ = offset + uint32_t(constants.size());
    return Place{page.set, offset};
}

Result<void> LongConstants::end() {
    return used_bytes_ == 0 ? Result<void>() : pages_.back().buffer->memory->flush(used_bytes_);
}

} // namespace verso::vulkan
