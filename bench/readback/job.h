// The work that every contestant does, and the check of the bytes that come back.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

[[noreturn]] void fail(const std::string& what);

// A frame is a color that changes each time, and a magenta bar down the top half. The bar shears if the row pitch is
// wrong, and moves if the rows arrive upside down.
constexpr uint32_t bar_left = 3, bar_width = 8, bar_pixel = 0xffff00ff;
inline uint32_t frame_pixel(uint32_t frame) { return (frame & 0xffff) | ((frame * 7 + 91) & 0xff) << 16 | 0xff000000; }
std::array<float, 4> to_floats(uint32_t pixel);

struct Point {
    uint32_t x, y;
};

enum class Task : uint8_t {
    frame,            ///< Draw a frame and read it.
    points,           ///< Draw a frame and read `count` single pixels.
    draws,            ///< Draw a frame with one draw for each pixel, and read it.
    texture_upload,   ///< Make a filled texture, and read its first row.
    cube_upload,      ///< Make a filled cube with all its levels, and read its last face's first row.
    writes,           ///< Fill a buffer with `count` small writes, and read it.
    scattered_writes, ///< The same, out of order.
    buffer,           ///< Change both ends of a buffer of `count` bytes, and read it.
};

constexpr uint32_t ring_depth = 3;
constexpr uint32_t write_bytes = 64;

/// A draw's constants, and the number of materials that the draws take in turn. A pixel is right only if its draw had
/// the right material, whose key is its index.
struct DrawConstants {
    float x, y, side;
    uint32_t keyed_pixel;
};
constexpr uint32_t material_count = 8;
constexpr std::array<float, 6> pixel_triangle{0.1f, 0.1f, 1.3f, 0.1f, 0.1f, 1.3f}; ///< Covers one pixel's center.

struct Job {
    Task task = Task::frame;
    uint32_t width = 0, height = 0;
    uint32_t count = 0;
    bool painted = false;        ///< Drawn by a compute shader, for GPUs whose clears are as slow as their link.
    uint32_t depth = ring_depth; ///< Requests in flight.

    Job at_depth(uint32_t requests) const { return {task, width, height, count, painted, requests}; }
    std::string label() const;

    size_t row_bytes() const { return size_t(width) * 4; }
    /// What one request reads.
    size_t bytes() const;
    /// What one request is about, in either direction.
    size_t moved_bytes() const;
    uint32_t cube_levels() const;

    Point point(uint32_t index) const {
        return {(index * 37 + 100) % width, (index * 101 + index / width + 77) % height};
    }
    uint32_t pixel(uint32_t frame, Point at) const {
        return at.x - bar_left < bar_width && at.y < height / 2 ? bar_pixel : frame_pixel(frame);
    }
    DrawConstants draw_constants(uint32_t frame, Point at) const {
        const float side = 2.0f / float(width);
        return {float(at.x) * side - 1, 1 - float(at.y + 1) * side, side, pixel(frame, at) ^ material_of(at)};
    }
    static uint32_t material_of(Point at) { return at.x % material_count; }
    size_t write_offset(uint32_t index) const {
        return size_t(task == Task::scattered_writes ? index * 1237 % count : index) * write_bytes;
    }
};

std::vector<Job> frame_jobs();
constexpr Job small_frame_job{.width = 256, .height = 256};
constexpr Job lone_pixel_job{.task = Task::points, .width = 16, .height = 16, .count = 1, .depth = 1};
constexpr Job many_pixels_job{.task = Task::points, .width = 256, .height = 256, .count = 4096};
constexpr Job draws_job{.task = Task::draws, .width = 100, .height = 100, .depth = 1};
/// Small frames go eight to a submit.
constexpr uint32_t batch_frames = 8, batched_depth = ring_depth * batch_frames;
std::vector<Job> upload_jobs();
std::vector<Job> buffer_jobs();

/// The source of an upload or a buffer: a fixed pattern, with the frame's number at both ends of the part that is read.
class Words {
public:
    explicit Words(const Job& job);
    void stamp(uint32_t frame) { words_.front() = words_[last_read_] = frame; }
    const uint8_t* data() const { return reinterpret_cast<const uint8_t*>(words_.data()); }
    size_t bytes() const { return words_.size() * 4; }

private:
    std::vector<uint32_t> words_;
    size_t last_read_;
};

/// Delivered bytes. `data` is null where nothing is delivered to the timing loop.
struct View {
    const uint8_t* data = nullptr;
    size_t pitch = 0;
};

/// A wrong byte ends the program. Without `everything`, only a few telling places are checked.
void verify(const Job& job, uint32_t frame, View view, bool everything);
/// For planes of Y, U and V in BT.709's limited range.
void verify_i420(const Job& job, uint32_t frame, const uint8_t* planes, bool everything);

} // namespace bench
