#include "scene/render/frame_reader.h"

#include "base/fail.h"

#include <cstring>
#include <new>

namespace verso::scene {
namespace {

constexpr size_t least_pooled_bytes = 256 << 10;

size_t bytes_in(const FrameImage& image) { return image_bytes(image.format, image.size); }

size_t offset_of(Region region, const FrameImage& image) {
    return region.y * row_bytes(image.format, image.size.width) + row_bytes(image.format, region.x);
}

/// Gives the picture the ticket's own memory if it can, and else puts the piece in its place.
Result<void> receive(const Readback& ticket, Region region, FrameImage& image) {
    if (image.bytes.empty() && region == whole(image.size)) {
        VERSO_TRY_ASSIGN(const std::shared_ptr<const std::byte> shared, ticket.share());
        // The caller may write to it: the renderer never reads a target that it has not drawn again.
        if (shared) image.bytes = {std::const_pointer_cast<std::byte>(shared), bytes_in(image)};
        if (shared) return {};
    }
    if (image.bytes.empty()) image.bytes = {allocate_bytes(bytes_in(image)), bytes_in(image)};
    // This copies nothing that is there already.
    return ticket.copy_to(MutableBytes(image.bytes).subspan(offset_of(region, image)),
                          row_bytes(image.format, image.size.width));
}

} // namespace

Error no_memory_for(Size picture) {
    return fail(ErrorCode::out_of_memory, "there is not enough memory for {}x{} pixels: free some, or draw fewer",
                picture.width, picture.height);
}

FrameBytes::FrameBytes(const FrameBytes& other)
    : memory_(other.empty() ? nullptr : allocate_bytes(other.size_)), size_(other.size_) {
    std::ranges::copy(other, data());
}

Frame Frame::view(uint32_t index) const {
    Frame one;
    for (const OutputInfo& output : all_outputs) {
        const FrameImage& all = this->*output.image;
        if (all.bytes.empty() || index >= view_count) continue;
        const size_t size = all.bytes.size() / view_count;
        const std::shared_ptr<std::byte>& memory = all.bytes.memory();
        one.*output.image = {
            {all.size.width, all.size.height / view_count}, all.format, {{memory, memory.get() + index * size}, size}};
    }
    return one;
}

bool PendingFrame::ready() const {
    return std::ranges::all_of(pieces_, [](const Piece& piece) { return piece.ticket.ready(); });
}

Result<void> PendingFrame::collect() {
    for (const Piece& piece : pieces_) {
        piece.ticket.wait();
        VERSO_TRY(receive(piece.ticket, piece.region, frame_.*piece.output));
    }
    pieces_.clear();
    return {};
}

Result<Frame> PendingFrame::finish() && try {
    VERSO_TRY(collect());
    return std::move(frame_);
} catch (const std::bad_alloc&) {
    return no_memory_for((frame_.*pieces_.at(0).output).size);
}

FrameReader::FrameReader(Device& device, FramePool& pool, const View& view, uint32_t view_count)
    : device_(device), pool_(pool), wanted_(view.outputs) {
    pending_.frame_.view_count = view_count;
    for (const OutputInfo& output : all_outputs)
        if (wanted_.*output.wanted)
            pending_.frame_.*output.image = {{view.size.width, view.size.height * view_count}, format_of(output, view)};
}

Result<void> FrameReader::read(const Targets& targets, Region region) {
    for (size_t output = 0; output < all_outputs.size(); ++output)
        if (wanted_.*all_outputs[output].wanted) VERSO_TRY(read(targets.outputs[output], output, region));
    return {};
}

Result<void> FrameReader::read(const TextureHandle& texture, size_t output, Region region) {
    FrameImage& image = pending_.frame_.*all_outputs[output].image;
    const bool can_share = device_.adapter().backend == Backend::soft && region == whole(image.size);
    if (image.bytes.empty() && !can_share && bytes_in(image) >= least_pooled_bytes) {
        VERSO_TRY_ASSIGN(const FramePool::Block* block, pool_.take(bytes_in(image)));
        image.bytes = {block->memory, bytes_in(image)};
        blocks_[output] = block->registered;
    }

    const TexturePart part{.region = whole(region.size())};
    const auto start = [&] {
        if (!blocks_[output] || region.width != image.size.width) return device_.read_texels(texture, part);
        return device_.read_texels_into({blocks_[output], offset_of(region, image)}, texture, part);
    };
    const auto collect_earlier = [&]() -> Result<bool> {
        if (pending_.pieces_.empty()) return false;
        VERSO_TRY(collect());
        return true;
    };
    VERSO_TRY_ASSIGN(Readback ticket, retry_while_busy(start, collect_earlier));
    pending_.pieces_.push_back({all_outputs[output].image, region, image.bytes.memory(), std::move(ticket)});
    return {};
}

} // namespace verso::scene
