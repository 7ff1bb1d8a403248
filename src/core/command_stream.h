#pragma once

#include "core/commands.h"

#include <cstring>
#include <new>

namespace verso::core {

/// Commands packed end to end, each behind its index in `Commands`. Clearing keeps the memory.
template <class... Commands>
class PackedStream {
public:
    template <class Command>
    void push(const Command& command) {
        static_assert(std::is_trivially_copyable_v<Command> && alignof(Command) <= sizeof(Word));
        if (words_.size() - used_ < words_of<Command>) words_.resize(2 * words_.size() + words_of<Command>);
        words_[used_] = index_of<Command>();
        new (&words_[used_ + 1]) Command(command);
        used_ += words_of<Command>;
    }

    /// Calls `visitor(command)` for each, in order. A visitor that lacks an overload does not compile.
    template <class Visitor>
    void replay(Visitor& visitor) const {
        static constexpr std::array steps{&step<Visitor, Commands>...};
        for (const Word *at = words_.data(), *end = at + used_; at != end;) at = steps[*at](visitor, at);
    }

    void append(const PackedStream& other) {
        if (other.empty()) return;
        if (words_.size() - used_ < other.used_) words_.resize(2 * words_.size() + other.used_);
        std::memcpy(&words_[used_], other.words_.data(), other.byte_size());
        used_ += other.used_;
    }

    bool empty() const { return used_ == 0; }
    size_t byte_size() const { return used_ * sizeof(Word); }
    void clear() { used_ = 0; }

private:
    using Word = uint64_t;

    template <class Command>
    static constexpr size_t words_of = 1 + (sizeof(Command) + sizeof(Word) - 1) / sizeof(Word);

    template <class Command>
    static consteval Word index_of() {
        constexpr std::array matches{std::is_same_v<Command, Commands>...};
        Word index = 0;
        while (!matches.at(index)) ++index;
        return index;
    }

    template <class Visitor, class Command>
    static const Word* step(Visitor& visitor, const Word* at) {
        visitor(*std::launder(reinterpret_cast<const Command*>(at + 1)));
        return at + words_of<Command>;
    }

    std::vector<Word> words_;
    size_t used_ = 0;
};

namespace command {
using Stream =
    PackedStream<BufferBarrier, TextureBarrier, ZeroBuffer, ZeroTexture, UploadBuffer, UploadTexture, CopyBuffer,
                 CopyTexture, CopyBufferToTexture, CopyTextureToBuffer, DownloadBuffer, DownloadTexture,
                 DownloadQueries, ResetQueries, WriteTimestamp, LoadConstants, BeginPass, EndPass, SetPipeline,
                 SetBindings, SetConstants, SetVertexBuffer, SetIndexBuffer, SetViewport, SetScissor, SetBlendConstant,
                 SetStencilReference, BeginQuery, EndQuery, Draw, DrawIndirect, Dispatch>;
}
using CommandStream = command::Stream;

/// Counts submissions. Each is one more than the last; the first is any number above 0.
using Serial = uint64_t;

/// One batch of work. It, and all that it points to, stay unchanged until its serial is reported done.
struct Submission {
    struct StagingUse {
        const StagingRecord* staging;
        uint64_t bytes; ///< From its start.
    };

    Serial serial = 0;
    std::vector<const CommandStream*> streams;
    std::vector<StagingUse> uploads, downloads;

    /// If set, the commands end by showing level 0 of `shown`, which they leave in Traits::present_access.
    const SurfaceRecord* surface = nullptr;
    const TextureRecord* shown = nullptr;

    template <class Visitor>
    void replay(Visitor& visitor) const {
        for (const CommandStream* stream : streams) stream->replay(visitor);
    }
};

} // namespace verso::core
