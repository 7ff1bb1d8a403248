#pragma once

#include "raster/gpu/cuda_api.h"

#include <memory>
#include <string>

namespace verso::raster::gpu {

struct Grid {
    uint32_t x = 1, y = 1, z = 1; ///< In blocks.
    uint32_t threads = 0;         ///< In each.
    uint32_t shared_bytes = 0;
};

/// One card, in its primary context, which the host program shares. All of our work goes to one stream, in order, which
/// never waits for the host's streams. Any thread may call it, and is left with the context that it had.
///
/// Failures throw an Exception: `out_of_memory`, or else `device_lost`. What it makes must not outlive it.
class Card {
public:
    template <class Handle>
    using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

    Card(const cu::Api& api, cu::Device device);
    Card(const Card&) = delete;
    Card& operator=(const Card&) = delete;

    /// In the child of a fork this throws, as every other call does there, and nothing is given back.
    void check_process() const;
    int ordinal() const { return device_; }
    cu::Stream stream() const { return stream_.get(); }

    /// Filled with `byte`, and padded to a multiple of 16. Work that was launched before it is dropped may still use
    /// it.
    std::shared_ptr<std::byte> allocate(size_t bytes, uint8_t byte = 0) const;
    /// Host memory that the card can reach, at the same address.
    std::shared_ptr<std::byte> allocate_pinned(size_t bytes) const;

    Owned<cu::Stream> make_stream() const;
    Owned<cu::Event> make_event() const;
    /// The driver compiles the PTX, unless its cache on disk has it. Throws `bad_shader` with the driver's complaint.
    Owned<cu::Module> load(const std::string& ptx) const;
    cu::Function find(const Owned<cu::Module>& module, const char* name) const;
    /// In one block.
    uint32_t most_threads(cu::Function kernel) const;
    /// How many the whole card can run at once.
    uint32_t blocks_at_once(cu::Function kernel, uint32_t threads) const;

    template <class Job>
    void launch(cu::Function kernel, Grid grid, Job job) const {
        void* parameter = static_cast<void*>(&job);
        call(api_.cuLaunchKernel, kernel, grid.x, grid.y, grid.z, grid.threads, 1, 1, grid.shared_bytes, stream(),
             &parameter, nullptr);
    }
    void fill(std::byte* to, size_t bytes, uint8_t byte) const {
        call(api_.cuMemsetD8Async, to, byte, bytes, stream());
    }
    void copy(const std::byte* from, std::byte* to, size_t bytes, cu::Stream on) const {
        call(api_.cuMemcpyAsync, to, from, bytes, on);
    }

    void record(const Owned<cu::Event>& event, cu::Stream on) const { call(api_.cuEventRecord, event.get(), on); }
    void hold_until(const Owned<cu::Event>& event, cu::Stream held) const {
        call(api_.cuStreamWaitEvent, held, event.get(), 0);
    }
    /// What is put on `later` from now on comes after what is on `earlier` now.
    void order(cu::Stream earlier, cu::Stream later) const;
    bool has_passed(const Owned<cu::Event>& event) const;
    void wait_for(const Owned<cu::Event>& event) const { call(api_.cuEventSynchronize, event.get()); }
    /// It never throws, and gives whether all went well.
    bool finish(cu::Stream on) const { return attempt(api_.cuStreamSynchronize, on) == cu::Status::success; }

private:
    template <class Function, class... Arguments>
    cu::Status attempt(Function function, Arguments... arguments) const {
        if (is_inherited()) return cu::Status::not_initialized;
        if (const cu::Status pushed = api_.cuCtxPushCurrent_v2(context_.get()); pushed != cu::Status::success)
            return pushed;
        const cu::Status status = function(arguments...);
        cu::Context popped = nullptr;
        api_.cuCtxPopCurrent_v2(&popped);
        return status;
    }
    template <class Function, class... Arguments>
    void call(Function function, Arguments... arguments) const {
        check(attempt(function, arguments...));
    }
    void check(cu::Status status) const;
    bool is_inherited() const;

    cu::Api api_;
    cu::Device device_;
    uint64_t process_;
    uint32_t multiprocessors_ = 0;
    Owned<cu::Context> context_;
    Owned<cu::Pool> pool_;
    Owned<cu::Stream> stream_;
};

} // namespace verso::raster::gpu
