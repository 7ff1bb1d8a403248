#include "job.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace bench {
namespace {

uint32_t pattern(size_t index) { return uint32_t(index) * 2654435761u; }

void expect(const Job& job, uint32_t frame, size_t offset, uint32_t got, uint32_t wanted) {
    if (got == wanted) return;
    fail(job.label() + ", frame " + std::to_string(frame) + ", byte " + std::to_string(offset) + ": got " +
         std::to_string(got) + ", wanted " + std::to_string(wanted));
}

template <class Check>
void for_indices(size_t count, bool everything, const Check& check) {
    const size_t step = everything ? 1 : std::max<size_t>(count - 1, 1);
    for (size_t index = 0; index < count; index += step) check(index);
}

template <class Check>
void for_pixels(const Job& job, uint32_t frame, bool everything, const Check& check) {
    if (everything) {
        for (uint32_t y = 0; y < job.height; ++y)
            for (uint32_t x = 0; x < job.width; ++x) check(Point{x, y});
        return;
    }
    check(Point{0, 0});
    check(Point{bar_left, job.height / 2 - 1});
    check(Point{frame * 131 % job.width, frame * 17 % job.height});
    check(Point{job.width - 1, job.height - 1});
}

std::array<float, 3> yuv_of(uint32_t pixel) {
    const auto [red, green, blue, alpha] = to_floats(pixel);
    const float luma = 0.2126f * red + 0.7152f * green + 0.0722f * blue;
    return {16 + 219 * luma, 128 + 224 * (blue - luma) / 1.8556f, 128 + 224 * (red - luma) / 1.5748f};
}

} // namespace

void fail(const std::string& what) {
    std::fprintf(stderr, "FAILED: %s\n", what.c_str());
    std::fflush(nullptr);
    std::_Exit(1);
}

std::array<float, 4> to_floats(uint32_t pixel) {
    const auto channel = [&](int index) { return float(pixel >> 8 * index & 255) / 255; };
    return {channel(0), channel(1), channel(2), channel(3)};
}

std::string Job::label() const {
    const std::string size = std::to_string(width) + "x" + std::to_string(height), number = std::to_string(count);
    switch (task) {
    case Task::frame: return painted ? size + "c" : size;
    case Task::points: return number + "pt/" + size;
    case Task::draws: return std::to_string(width * height) + "-draws";
    case Task::texture_upload: return "texture-" + size;
    case Task::cube_upload: return "cube-" + size;
    case Task::writes: return number + "-writes";
    case Task::scattered_writes: return number + "-scattered-writes";
    case Task::buffer: return "buffer-" + number;
    }
    return {};
}

size_t Job::bytes() const {
    switch (task) {
    case Task::points: return size_t(count) * 4;
    case Task::texture_upload:
    case Task::cube_upload: return row_bytes();
    case Task::writes:
    case Task::scattered_writes: return size_t(count) * write_bytes;
    case Task::buffer: return count;
    default: return row_bytes() * height;
    }
}

size_t Job::moved_bytes() const {
    if (task == Task::texture_upload) return row_bytes() * height;
    return task == Task::cube_upload ? 6 * row_bytes() * height * 4 / 3 : bytes();
}

uint32_t Job::cube_levels() const { return uint32_t(std::bit_width(width)); }

std::vector<Job> frame_jobs() {
    return {small_frame_job,
            {.width = 1000, .height = 1000},
            {.width = 1920, .height = 1080},
            {.width = 3840, .height = 2160},
            {.width = 1920, .height = 1080, .painted = true},
            {.width = 3840, .height = 2160, .painted = true}};
}

std::vector<Job> upload_jobs() {
    return {{.task = Task::texture_upload, .width = 4096, .height = 4096, .depth = 1},
            {.task = Task::cube_upload, .width = 1024, .height = 1024, .depth = 1},
            {.task = Task::writes, .count = 4096, .depth = 1},
            {.task = Task::scattered_writes, .count = 4096, .depth = 1}};
}

std::vector<Job> buffer_jobs() {
    std::vector<Job> jobs;
    for (const uint32_t bytes : {4u, 64u << 10, 1u << 20, 4u << 20, 16u << 20, 256u << 20})
        jobs.push_back({.task = Task::buffer, .count = bytes, .depth = 1});
    return jobs;
}

Words::Words(const Job& job)
    : words_(std::max(job.bytes(), job.row_bytes() * job.height) / 4), last_read_(job.bytes() / 4 - 1) {
    for (size_t index = 0; index < words_.size(); ++index) words_[index] = pattern(index);
}

void verify(const Job& job, uint32_t frame, View view, bool everything) {
    if (!view.data) return;
    const auto check = [&](size_t offset, uint32_t wanted) {
        uint32_t got = 0;
        std::memcpy(&got, view.data + offset, 4);
        if (got != wanted) expect(job, frame, offset, got, wanted);
    };
    const size_t words = job.bytes() / 4;
    if (job.task == Task::frame || job.task == Task::draws)
        for_pixels(job, frame, everything,
                   [&](Point at) { check(at.y * view.pitch + at.x * 4, job.pixel(frame, at)); });
    else if (job.task == Task::points)
        for_indices(words, everything, [&](size_t index) { check(index * 4, job.pixel(frame, job.point(index))); });
    else
        for_indices(words, everything,
                    [&](size_t index) { check(index * 4, index == 0 || index == words - 1 ? frame : pattern(index)); });
}

void verify_i420(const Job& job, uint32_t frame, const uint8_t* planes, bool everything) {
    const std::array<float, 3> background = yuv_of(frame_pixel(frame)), bar = yuv_of(bar_pixel);
    const auto color = [&](Point at) { return job.pixel(frame, at) == bar_pixel ? bar : background; };
    const auto check = [&](size_t offset, float wanted) {
        if (std::abs(float(planes[offset]) - wanted) > 1) expect(job, frame, offset, planes[offset], uint32_t(wanted));
    };
    const size_t luma_bytes = size_t(job.width) * job.height;
    for_pixels(job, frame, everything, [&](Point at) {
        check(at.y * job.width + at.x, color(at)[0]);
        // The bar ends on an even row, so only its sides split a chroma sample.
        const auto left = color({at.x & ~1u, at.y}), right = color({at.x | 1, at.y});
        const size_t chroma = luma_bytes + at.y / 2 * (job.width / 2) + at.x / 2;
        check(chroma, (left[1] + right[1]) / 2);
        check(chroma + luma_bytes / 4, (left[2] + right[2]) / 2);
    });
}

} // namespace bench
