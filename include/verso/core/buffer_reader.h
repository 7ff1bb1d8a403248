#pragma once

#include <verso/core/buffer.h>
#include <verso/core/readback.h>

#include <vector>

namespace verso {

namespace core {
class ReaderState;
}

/// A detached, reusable handle that reads one buffer, one request at a time. It keeps the buffer alive, and stays
/// usable after a refusal. Offsets are multiples of 8 and sizes of 4. Dropping it cancels its request.
class BufferReader {
public:
    /// An awaitable request. Dropping it while pending cancels the request.
    template <class T>
    class [[nodiscard]] Request {
    public:
        Request(std::shared_ptr<core::ReaderState> reader, Result<void> begun, MutableBytes output);
        Request(Request&& other) noexcept;
        Request& operator=(Request&&) = delete;
        ~Request();

        bool await_ready();
        bool await_suspend(std::coroutine_handle<> coroutine);
        Result<T> await_resume();

    private:
        std::shared_ptr<core::ReaderState> reader_;
        Result<void> begun_;
        MutableBytes output_;
        core::Waiter waiter_;
    };

    explicit BufferReader(std::shared_ptr<core::ReaderState> state);
    BufferReader(BufferReader&& other) noexcept;
    BufferReader& operator=(BufferReader&& other) noexcept;
    ~BufferReader();

    /// Yields the bytes in a vector.
    Request<std::vector<std::byte>> resolve(uint64_t offset, uint64_t size);
    /// Writes the first `size` bytes of `output` and allocates nothing. On an error nothing is written.
    Request<void> resolve_into(uint64_t offset, uint64_t size, MutableBytes output);

    /// Starts a request and returns at once.
    Result<void> begin_map(uint64_t offset, uint64_t size);
    /// False while pending; then copies, ends the request and gives true. A short `output` leaves it outstanding.
    Result<bool> try_finish_into(MutableBytes output);

private:
    std::shared_ptr<core::ReaderState> state_;
};

/// A fixed ring of readers on one buffer. It allocates nothing per request, and delivers in request order.
class ReadbackRing {
public:
    explicit ReadbackRing(std::vector<BufferReader> readers) : readers_(std::move(readers)) {}

    /// `busy` when every reader has a request.
    Result<void> begin_map(uint64_t offset, uint64_t size);
    /// As BufferReader's, for the oldest request.
    Result<bool> try_finish_into(MutableBytes output);
    size_t outstanding() const { return outstanding_; }

private:
    std::vector<BufferReader> readers_;
    size_t oldest_ = 0, outstanding_ = 0;
};

} // namespace verso
