#pragma once

#include "core/seam/commands.h"

#include <cstring>
#include <new>

namespace verso::core {

/// Commands packed end to end, each behind its index in `Commands`. Clearing keeps the memory.
template <class... Commands>
class PackedStream {
public:
    PackedStream() = default;
    PackedStream(const PackedStream&) = delete;
    PackedStream& operator=(const PackedStream&) = delete;

    template <class Command>
    [[gnu::always_inline]] void push(const Command& command) {
        static_assert(std::is_trivially_copyable_v<Command> && alignof(Command) <= sizeof(Word));
        Word* at = extend(words_of<Command>);
        last_ = at;
        *at = index_of<Command>();
        new (at + 1) Command(command);
    }

    /// The last command, if it was pushed and is of this type. The next may be merged into it.
    template <class Command>
    Command* last() {
        return last_ && *last_ == index_of<Command>() ? std::launder(reinterpret_cast<Command*>(last_ + 1)) : nullptr;
    }

    /// Calls `visitor(command)` for each, in order. A visitor that lacks an overload does not compile.
    template <class Visitor>
    void replay(Visitor& visitor) const {
        static constexpr std::array steps{&step<Visitor, Commands>...};
        for (const Word* at = words_.data(); at != end_;) at = steps[*at](visitor, at);
    }

    void append(const PackedStream& other) {
        if (other.empty()) return;
        std::memcpy(extend(other.end_ - other.words_.data()), other.words_.data(), other.byte_size());
        last_ = nullptr;
    }

    void swap(PackedStream& other) noexcept {
        words_.swap(other.words_);
        std::swap(end_, other.end_);
        std::swap(last_, other.last_);
    }

    bool empty() const { return end_ == words_.data(); }
    size_t byte_size() const { return (end_ - words_.data()) * sizeof(Word); }
    void clear() {
        end_ = words_.data();
        last_ = nullptr;
    }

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

    [[gnu::always_inline]] Word* extend(size_t words) {
        if (size_t(words_.data() + words_.size() - end_) < words) [[unlikely]]
            grow(words);
        return std::exchange(end_, end_ + words);
    }

    [[gnu::noinline]] void grow(size_t words) {
        const size_t used = end_ - words_.data();
        words_.resize(2 * words_.size() + words);
        end_ = words_.data() + used;
    }

    std::vector<Word> words_;
    Word *end_ = nullptr, *last_ = nullptr;
};

namespace command {
using Stream =
    PackedStream<BufferBarrier, TextureBarrier, ZeroBuffer, ZeroTexture, UploadBuffer, UploadTexture, CopyBuffer,
                 CopyTexture, CopyBufferToTexture, CopyTextureToBuffer, DownloadBuffer, DownloadTexture,
                 DownloadQueries, ResetQueries, WriteTimestamp, LoadConstants, BeginPass, EndPass, SetPipeline,
                 SetBindings, SetConstants, SetVertexBuffer, SetIndexBuffer, SetViewport, SetScissor, SetBlendConstant,
                 SetStencilReference, BeginQuery, EndQuery, Draw, DrawIndirect, Dispatch, DispatchIndirect>;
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

    /// If set, the commands end by showing level 0 of `shown`, which they leave in Access::copy_source.
    const SurfaceRecord* surface = nullptr;
    const TextureRecord* shown = nullptr;

    template <class Visitor>
    void replay(Visitor& visitor) const {
        for (const CommandStream* stream : streams) stream->replay(visitor);
    }
};

} // namespace verso::core
