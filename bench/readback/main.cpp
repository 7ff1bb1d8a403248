// bench-readback: Verso's rows, through its public API.
#include "harness.h"
#include "painter.h"

#include <verso/kit/capture.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace bench {
namespace {

using namespace verso;

const uint8_t* data_of(Bytes bytes) { return reinterpret_cast<const uint8_t*>(bytes.data()); }
MutableBytes bytes_in(const Pages& pages) { return std::as_writable_bytes(std::span(pages.data(), pages.size())); }

enum class Delivery : uint8_t { borrow, borrow_and_read, copy, registered };

class Frames : public Method {
public:
    Frames(const Job& job, Device& device, Delivery delivery, Format format = Format::rgba8)
        : job_(job), device_(device), delivery_(delivery), painter_(job, device, format), tickets_(job.depth) {
        if (delivery == Delivery::copy) pages_.emplace_back(job.bytes());
        for (uint32_t slot = 0; delivery == Delivery::registered && slot < job.depth; ++slot)
            memories_.push_back(device.register_memory(bytes_in(pages_.emplace_back(job.bytes()))).value());
    }

    void issue(uint32_t slot, uint32_t frame) override {
        painter_.draw(frame);
        tickets_[slot] = read(slot).value();
        if (job_.depth != batched_depth || frame % batch_frames == 0) device_.flush();
    }
    void wait(uint32_t slot) override { tickets_[slot].wait(); }
    View collect(uint32_t slot) override {
        if (delivery_ == Delivery::copy) {
            tickets_[slot].copy_to(bytes_in(pages_.front())).value();
            return {pages_.front().data(), job_.row_bytes()};
        }
        const uint8_t* data = data_of(tickets_[slot].bytes().value());
        if (delivery_ == Delivery::borrow_and_read) read_all(data, job_.bytes());
        return {delivery_ == Delivery::registered ? pages_[slot].data() : data, job_.row_bytes()};
    }
    void release(uint32_t slot) override { tickets_[slot] = {}; }

private:
    Result<Readback> read(uint32_t slot) {
        const Texture& target = painter_.target();
        if (delivery_ == Delivery::registered) return device_.readback_into(memories_[slot], target);
        return target.format() == Format::rgba8 ? device_.readback(target) : device_.read_pixels(target);
    }

    Job job_;
    Device& device_;
    Delivery delivery_;
    Painter painter_;
    std::vector<Pages> pages_;
    std::vector<HostMemory> memories_;
    std::vector<Readback> tickets_;
};

/// One `readback` call and one ticket for each point.
class Points : public Method {
public:
    Points(const Job& job, Device& device)
        : job_(job), device_(device), painter_(job, device), tickets_(job.depth), out_(job.bytes()) {}

    void issue(uint32_t slot, uint32_t frame) override {
        painter_.draw(frame);
        for (uint32_t index = 0; index < job_.count; ++index) {
            const Point at = job_.point(index);
            tickets_[slot].push_back(device_.readback(painter_.target(), Region{at.x, at.y, 1, 1}).value());
        }
        device_.flush();
    }
    void wait(uint32_t slot) override { tickets_[slot].back().wait(); }
    View collect(uint32_t slot) override {
        for (uint32_t index = 0; index < job_.count; ++index)
            std::memcpy(out_.data() + index * 4, tickets_[slot][index].bytes().value().data(), 4);
        return {out_.data()};
    }
    void release(uint32_t slot) override { tickets_[slot].clear(); }

private:
    Job job_;
    Device& device_;
    Painter painter_;
    std::vector<std::vector<Readback>> tickets_;
    Pages out_;
};

/// The stream lends each frame only to its sink, so the sink does the checking: in full for the warm-up's frames.
class Capture : public Method {
public:
    Capture(const Job& job, Device& device)
        : job_(job),
          painter_(job, device),
          stream_(CaptureStream::create(device,
                                        {.format = CaptureFormat::i420, .depth = job.depth, .sink_thread = false},
                                        [this](const CapturedFrame& frame) { return take(frame); })
                      .value()) {}

    void issue(uint32_t /*slot*/, uint32_t frame) override {
        painter_.draw(frame);
        stream_.push(painter_.target(), frame).value();
    }
    void wait(uint32_t /*slot*/) override {
        while (taken_ == collected_) stream_.poll().value();
    }
    View collect(uint32_t /*slot*/) override {
        ++collected_;
        return {};
    }

private:
    Result<void> take(const CapturedFrame& frame) {
        verify_i420(job_, uint32_t(frame.tag), data_of(frame.bytes), taken_++ < job_.depth);
        return {};
    }

    Job job_;
    Painter painter_;
    uint64_t taken_ = 0, collected_ = 0;
    CaptureStream stream_;
};

class Uploads : public Method {
public:
    Uploads(const Job& job, Device& device) : job_(job), device_(device), source_(job) {
        if (job.count != 0) buffer_ = device.create_buffer({.size = job.bytes(), .usage = Usage::readback}).value();
    }

    void issue(uint32_t /*slot*/, uint32_t frame) override {
        source_.stamp(frame);
        ticket_ = buffer_ ? write_buffer() : make_texture();
        device_.flush();
    }
    void wait(uint32_t /*slot*/) override { ticket_.wait(); }
    View collect(uint32_t /*slot*/) override { return {data_of(ticket_.bytes().value())}; }
    void release(uint32_t /*slot*/) override { ticket_ = {}; }

private:
    Bytes source(size_t offset, size_t size) const { return std::as_bytes(std::span(source_.data() + offset, size)); }

    Readback write_buffer() {
        for (uint32_t index = 0; index < job_.count; ++index) {
            const size_t offset = job_.write_offset(index);
            device_.write_buffer(buffer_, offset, source(offset, write_bytes)).value();
        }
        return device_.read_buffer(buffer_, 0, job_.bytes()).value();
    }

    Readback make_texture() {
        const Region first_row{0, 0, job_.width, 1};
        const Bytes all = source(0, source_.bytes());
        if (job_.task == Task::texture_upload) {
            const TexturePixels flat{.size = {job_.width, job_.height}, .pixels = all};
            return device_.readback(device_.create_texture_from_pixels(flat).value(), first_row).value();
        }
        CubePixels cube{.size = job_.width, .faces = std::vector(6, all)};
        for (uint32_t level = 1; level < job_.cube_levels(); ++level)
            cube.mip_levels.emplace_back(6, all.first(all.size() >> 2 * level));
        const Texture texture = device_.create_cube_texture_from_pixels(cube).value();
        return device_.read_texels(texture, {.region = first_row, .layer = 5}).value();
    }

    Job job_;
    Device& device_;
    Words source_;
    Buffer buffer_;
    Readback ticket_;
};

class BufferReads : public Method {
public:
    BufferReads(const Job& job, Device& device)
        : job_(job),
          device_(device),
          buffer_(make_buffer(Words(job))),
          reader_(device.reader(buffer_)),
          out_(job.bytes()) {}

    void issue(uint32_t /*slot*/, uint32_t frame) override {
        for (const size_t offset : {size_t(0), job_.bytes() - 4})
            device_.write_buffer(buffer_, offset, bytes_of(frame)).value();
        reader_.begin_map(0, job_.bytes()).value();
    }
    void wait(uint32_t /*slot*/) override {
        while (!reader_.try_finish_into(bytes_in(out_)).value()) {
        }
    }
    View collect(uint32_t /*slot*/) override { return {out_.data()}; }

private:
    Buffer make_buffer(const Words& words) {
        const Bytes contents = std::as_bytes(std::span(words.data(), words.bytes()));
        return device_.create_buffer({.usage = Usage::readback, .contents = contents}).value();
    }

    Job job_;
    Device& device_;
    Buffer buffer_;
    BufferReader reader_;
    Pages out_;
};

void run_rows(Harness& harness, Device& device) {
    const std::string name = "verso-" + std::string(name_of(device.adapter().backend));
    for (const Job& job : frame_jobs()) {
        if (job.painted && !device.has(Feature::compute)) continue;
        harness.run<Frames>(name + " borrow", job, device, Delivery::borrow);
        if (job.width < 1920) continue;
        harness.run<Frames>(name + " borrow+read", job, device, Delivery::borrow_and_read);
        harness.run<Frames>(name + " copy_to", job, device, Delivery::copy);
        harness.run<Frames>(name + " registered", job, device, Delivery::registered);
        if (!job.painted) continue;
        harness.run<Frames>(name + " borrow rgba16f", job, device, Delivery::borrow, Format::rgba16f);
        harness.run<Capture>(name + " capture i420", job, device);
    }
    harness.run<Frames>(name + " batched borrow", small_frame_job.at_depth(batched_depth), device, Delivery::borrow);
    for (const Job& job : {lone_pixel_job, many_pixels_job}) harness.run<Points>(name + " pixels", job, device);
    harness.run<Frames>(name + " draws", draws_job, device, Delivery::borrow);
    for (const Job& job : upload_jobs()) harness.run<Uploads>(name + " upload", job, device);
    for (const Job& job : buffer_jobs()) harness.run<BufferReads>(name + " reader", job, device);
}

Backend backend_named(std::string_view name) {
    for (const Backend backend : selectable_backends)
        if (name_of(backend) == name) return backend;
    fail("--backend takes auto, soft, vulkan, gles, webgpu or cuda");
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
    std::vector<std::string> arguments(argv + 1, argv + argc);
    verso::DeviceOptions options;
    if (const auto flag = std::ranges::find(arguments, "--backend"); arguments.end() - flag >= 2) {
        options.backend = bench::backend_named(flag[1]);
        arguments.erase(flag, flag + 2);
    }
    bench::Harness harness(arguments);
    verso::Device device = verso::open_device(options).value();
    std::printf("# %s, %s\n", device.adapter().name.c_str(), device.adapter().driver.c_str());
    bench::run_rows(harness, device);
} catch (const std::exception& error) {
    bench::fail(error.what());
}
