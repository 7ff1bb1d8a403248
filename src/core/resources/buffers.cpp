#include "core/resources/buffers.h"

#include "base/ranges.h"
#include "core/resources/factory.h"

namespace verso::core {
namespace {

Ref<BufferResource> describe_buffer(Registry& registry, std::string_view label, uint64_t length, Usage usage) {
    Ref<BufferResource> buffer = registry.make<BufferResource>(label);
    buffer->length = length;
    buffer->size = round_up(length, has(usage, Usage::uniform) ? 16 : 4); // GL pads a uniform block to 16 bytes.
    buffer->usage = usage;
    return buffer;
}

} // namespace

Result<void> check_buffer(const AdapterInfo& adapter, const BufferDesc& desc, uint64_t size) {
    const Subject subject{BufferResource::kind_name, desc.label};
    if (size == 0) return refuse(ErrorCode::invalid_argument, subject, "its size is 0; give it a size or contents");
    if (size > adapter.limits.buffer_bytes)
        return refuse(ErrorCode::limit_exceeded, subject, "{} bytes are past the limit of {}; split it", size,
                      adapter.limits.buffer_bytes);
    if (desc.contents.size() > size)
        return refuse(ErrorCode::wrong_byte_length, subject,
                      "{} bytes of contents do not fit its size of {}; leave the size 0 to fit them",
                      desc.contents.size(), size);
    if (has(desc.usage, Usage::sampled | Usage::target))
        return refuse(ErrorCode::invalid_argument, subject,
                      "Usage::sampled and Usage::target are for textures; leave them out");
    // WebGL2 keeps indices apart, and has no storage anyway.
    if (has(desc.usage, Usage::index) && !has(desc.usage, Usage::storage) &&
        has(desc.usage, Usage::vertex | Usage::uniform | Usage::indirect))
        return refuse(ErrorCode::invalid_argument, subject,
                      "Usage::index goes with other binding usages only beside Usage::storage; give the indices their "
                      "own buffer");
    if (has(desc.usage, Usage::storage)) VERSO_TRY(require(adapter, Feature::compute, subject, "Usage::storage"));
    if (has(desc.usage, Usage::indirect))
        VERSO_TRY(require(adapter, Feature::indirect_draws, subject, "Usage::indirect"));
    return {};
}

Result<void> check_range(const BufferResource& buffer, uint64_t offset, uint64_t size, uint64_t offset_alignment) {
    if (size == 0)
        return refuse(ErrorCode::bad_range, buffer, "the range at offset {} is empty; give it a size", offset);
    if (!fits(offset, size, round_up(buffer.length, 4)))
        return refuse(ErrorCode::bad_range, buffer,
                      "{} bytes at offset {} do not lie inside its {} bytes; shorten the range", size, offset,
                      buffer.length);
    if ((offset & (offset_alignment - 1)) != 0 || size % 4 != 0)
        return refuse(ErrorCode::bad_range, buffer,
                      "{} bytes at offset {} are unaligned; make the offset a multiple of {} and the size of 4", size,
                      offset, offset_alignment);
    return {};
}

Result<Ref<BufferResource>> Factory::make_buffer(std::string_view label, uint64_t length, Usage usage) {
    Ref<BufferResource> buffer = describe_buffer(registry_, label, length, usage);
    registry_.charge(*buffer, length);
    VERSO_TRY(connection_.create_unlocked<BufferRecord>(*buffer));
    return buffer;
}

BufferHandle Factory::publish(BufferResource& buffer) { return {registry_.publish(buffer)}; }

Result<Ref<BufferResource>> Factory::make_scratch_buffer(uint64_t size, Usage usage, bool detached_reads) {
    Ref<BufferResource> buffer = describe_buffer(registry_, "scratch", size, usage);
    buffer->internal = true;
    buffer->detached_reads = detached_reads;
    VERSO_TRY(connection_.create<BufferRecord>(*buffer));
    return buffer;
}

} // namespace verso::core
