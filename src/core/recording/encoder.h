// Recording. This room checks a caller's passes, dispatches, copies and writes, and turns them into commands in the
// open batch. Each command goes through the Encoder, which puts the barriers and zeros that it needs before it. A pass
// is the exception: it is recorded apart, without the lock, and joins the batch whole (pass_recorder.h).
#pragma once

#include "core/queue/queue.h"
#include "core/queue/tracker.h"

namespace verso::core {

using BoundSets = std::array<const BindingSetRecord*, max_groups>;

/// A picture's place in a buffer.
struct BufferRows {
    BufferResource* buffer;
    uint64_t offset;
    uint32_t stride;
};

/// Writes commands into the open batch. It checks nothing but clashing uses, and never leaves the lock.
class Encoder {
public:
    Encoder(Tracker& tracker, Queue& queue) : tracker_(tracker), queue_(queue) {}

    // Whole commands.

    void upload(const command::UploadBuffer& upload);
    /// `written` is all that the caller is writing, of which the command may be one band.
    void upload(const command::UploadTexture& upload, const TextureArea& written);
    void zero(const command::ZeroBuffer& zero);
    void copy(const command::CopyBuffer& copy);
    void copy(const TextureArea& from, const TextureArea& to);
    void copy(const BufferRows& from, const TextureArea& to);
    void copy(const TextureArea& from, const BufferRows& to);
    void download(const command::DownloadBuffer& download);
    void download(const command::DownloadTexture& download);
    Result<void> dispatch(const PipelineResource& pipeline, const BoundSets& sets, Bytes constants,
                          const command::Dispatch& workgroups);
    Result<void> dispatch(const PipelineResource& pipeline, const BoundSets& sets, Bytes constants,
                          const command::DispatchIndirect& counts);
    /// A pass of one triangle, which covers the top left corner of an RGBA8 texture.
    void cover(const TextureArea& corner, const PipelineResource& pipeline, const BoundSets& sets, Bytes constants);
    /// The batch must be sealed next.
    void present(const SurfaceRecord& surface, const TextureArea& shown);

    // The parts of a pass: its uses, which `commit` ends, and then its commands. Tracker and Queue describe them.

    template <class... Use>
    void use(Use&&... use) {
        tracker_.use(std::forward<Use>(use)...);
    }
    Result<void> check(const Subject& user) { return tracker_.check(user); }
    void commit() { tracker_.commit(queue_.commands()); }
    void discard(const TextureArea& area) { tracker_.discard(area, queue_.commands()); }

    template <class Command>
    void push(const Command& command) {
        queue_.commands().push(command);
    }
    Bytes keep(Bytes bytes) { return queue_.keep(bytes); }
    Bytes take(std::vector<std::byte>& bytes, size_t size) { return queue_.take(bytes, size); }
    void take(CommandStream& commands) { queue_.take(commands); }

private:
    template <class Command>
    void commit_and_push(const Command& command) {
        commit();
        push(command);
    }
    void use_all(const BoundSets& sets);
    Result<void> commit_uses(const PipelineResource& pipeline, const BoundSets& sets);
    void load_constants(const PipelineResource& pipeline, Bytes constants);
    void set_state(const PipelineResource& pipeline, const BoundSets& sets);

    Tracker& tracker_;
    Queue& queue_;
};

/// The bytes from the start of the area's first row in a buffer to the end of its last.
inline uint64_t span_of(const TextureArea& area, uint32_t stride) {
    return uint64_t(stride) * (area.region.height - 1) + row_bytes(area.texture->info.format, area.region.width);
}

} // namespace verso::core
