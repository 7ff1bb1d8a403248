// Readback through raw Vulkan: every route from an image to host memory that is worth comparing.
#include "vk_resources.h"

#include <cstring>
#include <optional>

namespace bench {
namespace {

enum class Pack : uint8_t { nothing, copy, shader }; ///< How the image becomes tight rows in a buffer.
enum class Delivery : uint8_t { borrow, borrow_and_read, memcpy, import };

struct Route {
    Pack pack = Pack::copy;
    bool via_device = false;  ///< Packs into device memory on the graphics queue, then copies that to the host.
    bool on_transfer = false; ///< The transfer queue crosses the bus.
    VkFormat format = VK_FORMAT_R8G8B8A8_UNORM;
    Delivery delivery = Delivery::borrow;
    bool spins = false;
    bool two_queues = false;     ///< Alternates between two transfer queues. Needs `via_device` or `image_per_slot`.
    bool image_per_slot = false; ///< The renderer rotates among images, so drawing need not wait for the last read.
};

class Readback : public Method, Owner {
public:
    Readback(const Job& job, Gpu& gpu, const Route& route)
        : Owner(gpu),
          job_(job),
          route_(route),
          side_(route.on_transfer ? &gpu.transfer : nullptr),
          pack_on_side_(side_ && !route.via_device),
          out_(job.bytes()) {
        if (route.pack == Pack::shader) pack_.emplace(gpu, job.task == Task::points ? "gather.spv" : "pack.spv");
        if (job.painted) paint_.emplace(gpu, "paint.spv", VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
        for (Slot& slot : slots_) create_slot(slot);
    }
    ~Readback() override { vkDeviceWaitIdle(gpu.device); }

    void issue(uint32_t index, uint32_t frame) override {
        Slot& slot = slots_[index];
        if (route_.two_queues) side_ = frame & 1 ? &gpu.second_transfer : &gpu.transfer;
        VkCommandBuffer commands = gpu.graphics.begin();
        draw(commands, slot, frame);
        if (!pack_on_side_) pack(commands, slot);
        if (side_) {
            const bool image_in_use = pack_on_side_ && !route_.image_per_slot;
            gpu.graphics.submit(image_in_use ? side_ : nullptr);
            commands = side_->begin();
            if (pack_on_side_) pack(commands, slot);
        }
        Use written = route_.pack == Pack::shader ? compute_write : copy_write;
        if (route_.via_device) {
            if (!side_) barrier(commands, written, copy_read);
            const VkBufferCopy all{0, 0, job_.bytes()};
            vkCmdCopyBuffer(commands, slot.device->buffer, slot.host->buffer, 1, &all);
            written = copy_write;
        }
        barrier(commands, written, host_read);
        slot.queue = side_ ? side_ : &gpu.graphics;
        slot.value = slot.queue->submit(side_ ? &gpu.graphics : nullptr);
    }

    void wait(uint32_t index) override {
        Slot& slot = slots_[index];
        route_.spins ? slot.queue->spin(slot.value) : slot.queue->wait(slot.value);
    }

    View collect(uint32_t index) override {
        if (route_.pack == Pack::nothing) return {};
        const uint8_t* data = slots_[index].host->data;
        if (route_.delivery == Delivery::borrow_and_read) read_all(data, job_.bytes());
        if (route_.delivery != Delivery::memcpy) return {data, job_.row_bytes()};
        std::memcpy(out_.data(), data, job_.bytes());
        return {out_.data(), job_.row_bytes()};
    }

private:
    struct Slot {
        std::shared_ptr<Image> image;
        std::optional<Pages> pages;
        std::optional<Buffer> host, device, points;
        VkDescriptorSet set = VK_NULL_HANDLE, paint_set = VK_NULL_HANDLE;
        Queue* queue = nullptr;
        uint64_t value = 0;
        VkBuffer packed() const { return device ? device->buffer : host->buffer; }
    };

    void create_slot(Slot& slot) {
        slot.image = slots_[0].image;
        if (!slot.image || route_.image_per_slot)
            slot.image = std::make_shared<Image>(gpu, VkExtent2D{job_.width, job_.height}, route_.format, pack_on_side_,
                                                 job_.painted);
        if (paint_) slot.paint_set = paint_->create_set(*slot.image);
        if (route_.delivery == Delivery::import) {
            slot.pages.emplace(job_.bytes());
            slot.host.emplace(gpu, slot.pages->size(), host_coherent, slot.pages->data());
        } else {
            slot.host.emplace(gpu, job_.bytes(), host_cached);
        }
        if (route_.via_device) slot.device.emplace(gpu, job_.bytes(), device_local);
        if (pack_) {
            slot.points.emplace(gpu, std::max(job_.count, 1u) * sizeof(Point), host_cached);
            slot.set = pack_->create_set(*slot.image, {slot.packed(), slot.points->buffer});
        }
    }

    void draw(VkCommandBuffer commands, const Slot& slot, uint32_t frame) {
        const Image& image = *slot.image;
        const uint32_t pixel = frame_pixel(frame);
        const Use reader = pack_ ? compute_read : copy_read;
        const auto readable = pack_ ? VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
        if (paint_) {
            image.transition(commands, {reader.stage, 0}, VK_IMAGE_LAYOUT_UNDEFINED, compute_write,
                             VK_IMAGE_LAYOUT_GENERAL);
            paint_->bind(commands, slot.paint_set);
            vkCmdPushConstants(commands, paint_->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &pixel);
            vkCmdDispatch(commands, (job_.width + 15) / 16, (job_.height + 15) / 16, 1);
            image.transition(commands, compute_write, VK_IMAGE_LAYOUT_GENERAL, reader, readable);
            return;
        }
        image.begin_drawing(commands, {reader.stage, 0}, pixel);
        const VkClearAttachment bar{VK_IMAGE_ASPECT_COLOR_BIT, 0, Image::clear_value(bar_pixel)};
        const VkClearRect rect{{{bar_left, 0}, {bar_width, job_.height / 2}}, 0, 1};
        vkCmdClearAttachments(commands, 1, &bar, 1, &rect);
        image.end_drawing(commands, reader, readable);
    }

    void pack(VkCommandBuffer commands, Slot& slot) {
        if (route_.pack == Pack::shader) {
            for (uint32_t i = 0; i < job_.count; ++i) reinterpret_cast<Point*>(slot.points->data)[i] = job_.point(i);
            const uint32_t threads = job_.count ? job_.count : job_.width * job_.height / 4;
            const uint32_t constants[] = {threads, job_.width};
            pack_->bind(commands, slot.set);
            vkCmdPushConstants(commands, pack_->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, constants);
            vkCmdDispatch(commands, (threads + 255) / 256, 1, 1);
        } else if (route_.pack == Pack::copy) {
            regions_.assign(job_.count ? 0 : 1, slot.image->whole_region());
            for (uint32_t i = 0; i < job_.count; ++i) {
                const Point p = job_.point(i);
                regions_.push_back({i * 4, 0, 0, first_layer, {int32_t(p.x), int32_t(p.y), 0}, {1, 1, 1}});
            }
            vkCmdCopyImageToBuffer(commands, slot.image->image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, slot.packed(),
                                   regions_.size(), regions_.data());
        }
    }

    Job job_;
    Route route_;
    Queue* side_;
    bool pack_on_side_;
    Pages out_;
    std::optional<Pipeline> pack_, paint_;
    std::array<Slot, ring_depth> slots_;
    std::vector<VkBufferImageCopy> regions_;
};

void run_rows(Harness& harness) {
    Gpu gpu;
    const auto run = [&](const std::string& name, const Job& job, const Route& route) {
        harness.run<Readback>("vk " + name, job, gpu, route);
    };
    for (const Job& job : frame_jobs()) {
        const auto shader_via = [&](const std::string& name, Route route) {
            route.pack = Pack::shader;
            route.via_device = route.on_transfer = true;
            run("shader-via xfer " + name, job, route);
        };
        run("draw-only", job, {.pack = Pack::nothing});
        run("direct gfx borrow", job, {});
        run("shader gfx borrow", job, {.pack = Pack::shader});
        run("direct xfer 3-images borrow", job, {.on_transfer = true, .image_per_slot = true});
        shader_via("borrow", {});
        if (job.width < 1920) continue;

        shader_via("borrow+read", {.delivery = Delivery::borrow_and_read});
        shader_via("memcpy", {.delivery = Delivery::memcpy});
        if (gpu.can_import()) shader_via("import", {.delivery = Delivery::import});
        if (!job.painted) continue;

        shader_via("borrow rgba16f", {.format = VK_FORMAT_R16G16B16A16_SFLOAT});
        shader_via("2-queues borrow", {.two_queues = true});
        run("direct xfer 3-images 2-queues borrow", job,
            {.on_transfer = true, .two_queues = true, .image_per_slot = true});
    }
    run("direct gfx timeline", lone_pixel_job, {});
    run("direct gfx timeline-spin", lone_pixel_job, {.spins = true});
    run("direct gfx regions", many_pixels_job, {});
    run("shader gfx gather", many_pixels_job, {.pack = Pack::shader});
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
    bench::Harness harness({argv + 1, argv + argc});
    bench::run_rows(harness);
}
