// The wgpu-native peer's device, and the staging buffers that its reads go through.
#pragma once

#include "harness.h"

#include <wgpu.h>

#include <cstring>

namespace bench {

inline std::string text_of(WGPUStringView view) { return view.data ? std::string(view.data, view.length) : ""; }
inline WGPUStringView view_of(const char* text) { return {text, std::strlen(text)}; }

/// Each row gets its own device: what a new buffer costs depends on what the allocator has seen before.
class Gpu {
public:
    Gpu() {
        WGPUInstanceExtras extras{.chain = {.sType = WGPUSType(WGPUSType_InstanceExtras)},
                                  .backends = WGPUInstanceBackend_Vulkan,
                                  .flags = WGPUInstanceFlag_DiscardHalLabels};
        const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
        WGPUInstance instance = own(wgpuCreateInstance(&descriptor), wgpuInstanceRelease);

        // wgpu-native answers both requests before it returns.
        const WGPURequestAdapterOptions options{.powerPreference = WGPUPowerPreference_HighPerformance};
        wgpuInstanceRequestAdapter(
            instance, &options,
            {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = take, .userdata1 = static_cast<void*>(&adapter)});
        own(adapter, wgpuAdapterRelease);

        const auto push_constants = WGPUFeatureName(WGPUNativeFeature_PushConstants);
        WGPUNativeLimits native{.chain = {.sType = WGPUSType(WGPUSType_NativeLimits)}};
        WGPULimits limits{.nextInChain = &native.chain};
        wgpuAdapterGetLimits(adapter, &limits);
        const WGPUDeviceDescriptor wanted{
            .requiredFeatureCount = 1, .requiredFeatures = &push_constants, .requiredLimits = &limits};
        wgpuAdapterRequestDevice(
            adapter, &wanted,
            {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = take, .userdata1 = static_cast<void*>(&device)});
        own(device, wgpuDeviceRelease);
        queue = own(wgpuDeviceGetQueue(device), wgpuQueueRelease);
    }
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;
    ~Gpu() {
        for (auto release = releases_.rbegin(); release != releases_.rend(); ++release) (*release)();
    }

    /// Keeps an object for as long as the device.
    template <class Handle>
    Handle own(Handle handle, void (*release)(Handle)) {
        releases_.emplace_back([=] { release(handle); });
        return handle;
    }

    WGPUBuffer new_buffer(WGPUBufferUsage usage, uint64_t size) const {
        const WGPUBufferDescriptor descriptor{.usage = usage | WGPUBufferUsage_CopyDst, .size = size};
        return wgpuDeviceCreateBuffer(device, &descriptor);
    }

    WGPUBuffer filled_buffer(WGPUBufferUsage usage, const void* contents, uint64_t size) {
        WGPUBuffer buffer = own(new_buffer(usage, size), wgpuBufferRelease);
        wgpuQueueWriteBuffer(queue, buffer, 0, contents, size);
        return buffer;
    }

    WGPUTexture new_texture(WGPUTextureUsage usage, WGPUExtent3D size, uint32_t levels = 1) const {
        const WGPUTextureDescriptor descriptor{.usage = usage | WGPUTextureUsage_CopySrc,
                                               .dimension = WGPUTextureDimension_2D,
                                               .size = size,
                                               .format = WGPUTextureFormat_RGBA8Unorm,
                                               .mipLevelCount = levels,
                                               .sampleCount = 1};
        return wgpuDeviceCreateTexture(device, &descriptor);
    }

    WGPUAdapter adapter = nullptr;
    WGPUDevice device = nullptr;
    WGPUQueue queue = nullptr;

private:
    template <class Status, class Handle>
    static void take(Status /*status*/, Handle handle, WGPUStringView message, void* place, void* /*unused*/) {
        if (!handle) fail(text_of(message));
        *static_cast<Handle*>(place) = handle;
    }

    std::vector<std::function<void()>> releases_;
};

enum class Style : uint8_t {
    usual,  ///< A new staging buffer and result array for each request, while the allocator is kept warm.
    memcpy, ///< Both are reused.
    borrow, ///< The caller reads the mapping, whose rows stay padded to 256 bytes.
};

/// A request that ends with a copy into a staging buffer, which is then mapped.
class StagedRead : public Method {
public:
    void issue(uint32_t index, uint32_t frame) final {
        Slot& slot = slots_[index];
        if (!slot.buffer) slot.buffer = gpu_.new_buffer(WGPUBufferUsage_MapRead, size_);
        WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(gpu_.device, nullptr);
        encode(encoder, frame, slot.buffer);
        WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, nullptr);
        slot.submission = wgpuQueueSubmitForIndex(gpu_.queue, 1, &commands);
        wgpuCommandBufferRelease(commands);
        wgpuCommandEncoderRelease(encoder);
        slot.mapped = false;
        wgpuBufferMapAsync(slot.buffer, WGPUMapMode_Read, 0, size_,
                           {.mode = WGPUCallbackMode_AllowSpontaneous, .callback = mark_mapped, .userdata1 = &slot});
    }

    /// With one request in flight it spins, as Verso does, since waking up would be most of the time.
    void wait(uint32_t index) final {
        const bool sleeps = job_.depth > 1;
        Slot& slot = slots_[index];
        while (!slot.mapped) wgpuDevicePoll(gpu_.device, sleeps, sleeps ? &slot.submission : nullptr);
    }

    View collect(uint32_t index) final {
        const auto* from = static_cast<const uint8_t*>(wgpuBufferGetConstMappedRange(slots_[index].buffer, 0, size_));
        if (style_ == Style::borrow) return {from, pitch_};
        if (!out_) out_ = std::make_unique_for_overwrite<uint8_t[]>(job_.bytes());
        const size_t row = job_.row_bytes();
        if (size_ == job_.bytes())
            std::memcpy(out_.get(), from, size_);
        else
            for (size_t y = 0; y < job_.height; ++y) std::memcpy(&out_[y * row], from + y * pitch_, row);
        return {out_.get(), row};
    }

    void release(uint32_t index) final {
        Slot& slot = slots_[index];
        wgpuBufferUnmap(slot.buffer);
        if (style_ != Style::usual) return;
        wgpuBufferRelease(slot.buffer);
        slot.buffer = nullptr;
        out_.reset();
    }

protected:
    StagedRead(const Job& job, Style style)
        : job_(job),
          style_(style),
          pitch_((job.row_bytes() + 255) / 256 * 256),
          size_(job.task == Task::frame || job.task == Task::draws ? pitch_ * job.height : job.bytes()),
          slots_(job.depth) {
        if (style == Style::usual) gpu_.own(gpu_.new_buffer(WGPUBufferUsage_MapRead, size_), wgpuBufferRelease);
    }
    ~StagedRead() override {
        for (const Slot& slot : slots_)
            if (slot.buffer) wgpuBufferRelease(slot.buffer);
    }

    virtual void encode(WGPUCommandEncoder encoder, uint32_t frame, WGPUBuffer staging) = 0;

    void copy_out(WGPUCommandEncoder encoder, WGPUTexture texture, WGPUOrigin3D at, WGPUExtent3D extent,
                  WGPUBuffer staging, uint64_t offset = 0) const {
        const WGPUTexelCopyTextureInfo from{.texture = texture, .origin = at, .aspect = WGPUTextureAspect_All};
        const WGPUTexelCopyBufferInfo to{.layout = {offset, uint32_t(pitch_), extent.height}, .buffer = staging};
        wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &extent);
    }

    Job job_;
    Gpu gpu_;

private:
    struct Slot {
        WGPUBuffer buffer = nullptr;
        WGPUSubmissionIndex submission = 0;
        bool mapped = false;
    };

    static void mark_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void* slot, void* /*unused*/) {
        if (status != WGPUMapAsyncStatus_Success) fail(text_of(message));
        static_cast<Slot*>(slot)->mapped = true;
    }

    Style style_;
    size_t pitch_, size_;
    std::vector<Slot> slots_;
    std::unique_ptr<uint8_t[]> out_;
};

} // namespace bench
