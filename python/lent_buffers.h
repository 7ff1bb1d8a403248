#pragma once

#include <verso/interop/cuda.h>

#include <algorithm>
#include <atomic>
#include <vector>

namespace verso::python {

/// The buffers that a renderer's tensors lie in. Those that come back serve the next batch, since the card would have
/// to zero a new one.
class LentBuffers {
public:
    struct Loan {
        BufferHandle buffer;
        CudaMemory memory;
    };

    Loan lend(Device& device, uint64_t size) {
        auto entry = std::ranges::find_if(entries_, [&](const Entry& it) { return *it.is_back && it.size == size; });
        if (entry == entries_.end())
            entry = entries_.insert(
                entry,
                {device.create_buffer({.size = size, .usage = Usage::readback, .label = "batch"}).value(), size});
        CudaMemory memory = cuda_memory_of(device, entry->buffer).value();
        *entry->is_back = false;
        // Dropping the hold puts the borrower's work before the device's, so that comes first.
        void* pointer = memory.pointer.get();
        memory.pointer = {pointer, [hold = memory.pointer, is_back = entry->is_back](void*) mutable {
                              hold.reset();
                              *is_back = true;
                          }};
        return {entry->buffer, std::move(memory)};
    }

    /// After a batch. It keeps only the latest loans, and the memory of the others goes when their tensors do.
    void trim() {
        constexpr size_t most_kept = 16;
        std::erase_if(entries_, [](const Entry& it) { return it.is_back->load(); });
        entries_.erase(entries_.begin(), entries_.end() - ptrdiff_t(std::min(entries_.size(), most_kept)));
    }

private:
    struct Entry {
        Buffer buffer;
        uint64_t size;
        std::shared_ptr<std::atomic<bool>> is_back = std::make_shared<std::atomic<bool>>(true);
    };

    std::vector<Entry> entries_;
};

} // namespace verso::python
