#include <verso/kit/picker.h>

#include "base/fail.h"

#include <algorithm>
#include <cstring>

namespace verso {
namespace {

constexpr uint32_t max_radius = 256;
/// Were each hover to cancel the last, a device that runs a frame behind would never answer.
constexpr size_t max_hovers = 4;

/// The square around the point, clipped to the frame. It may be empty.
Region window_around(const PickPoint& point, Size size) {
    const auto clip = [](int64_t edge, uint32_t side) { return uint32_t(std::clamp<int64_t>(edge, 0, side)); };
    const int64_t radius = point.radius;
    const uint32_t left = clip(point.x - radius, size.width), top = clip(point.y - radius, size.height);
    return {left, top, clip(point.x + radius + 1, size.width) - left, clip(point.y + radius + 1, size.height) - top};
}

template <class T>
T texel_of(Bytes texels, size_t index) {
    T value;
    std::memcpy(&value, &texels[index * sizeof(T)], sizeof(T));
    return value;
}

Vector3 world_position(const PickFrame& frame, const Pick& pick) {
    const Size size = frame.ids.size();
    const std::array<double, 4> clip{(2.0 * pick.x + 1) / size.width - 1, 1 - (2.0 * pick.y + 1) / size.height,
                                     pick.depth, 1};
    std::array<double, 4> world{};
    for (size_t i = 0; i < 16; ++i) world[i % 4] += frame.world_from_clip[i] * clip[i / 4];
    return {float(world[0] / world[3]), float(world[1] / world[3]), float(world[2] / world[3])};
}

} // namespace

bool Picker::Request::ready() const { return !ids || (ids.ready() && depths.ready()); }

Result<std::optional<Pick>> Picker::Request::answer() const {
    Pick pick{.tag = frame.tag};
    if (!ids) return std::optional(pick);
    VERSO_TRY_ASSIGN(const Bytes id_texels, ids.bytes());
    VERSO_TRY_ASSIGN(const Bytes depth_texels, depths.bytes());
    int64_t nearest = int64_t(point.radius) * point.radius + 1;
    for (size_t i = 0; i < size_t(window.width) * window.height; ++i) {
        const auto x = uint32_t(window.x + i % window.width), y = uint32_t(window.y + i / window.width);
        const int64_t dx = int64_t(x) - point.x, dy = int64_t(y) - point.y;
        const auto id = texel_of<uint32_t>(id_texels, i);
        if (id == 0 || dx * dx + dy * dy >= nearest) continue;
        nearest = dx * dx + dy * dy;
        pick = {.id = id, .x = x, .y = y, .depth = texel_of<float>(depth_texels, i), .tag = frame.tag};
    }
    if (pick.id != 0) pick.position = world_position(frame, pick);
    return std::optional(pick);
}

Result<Picker::Request> Picker::ask(const PickFrame& frame, const PickPoint& point) {
    const Size size = frame.ids.size();
    if (frame.ids.format() != Format::r32ui)
        return fail(ErrorCode::unreadable_format, "The picker's id texture is {}: draw the ids into r32ui",
                    name_of(frame.ids.format()));
    if (!info_of(frame.depth.format()).is_depth() && frame.depth.format() != Format::r32f)
        return fail(ErrorCode::unreadable_format, "The picker's depth texture is {}: give a depth format or r32f",
                    name_of(frame.depth.format()));
    if (frame.depth.size() != size)
        return fail(ErrorCode::invalid_argument,
                    "The picker's ids are {}x{} but its depth is {}x{}: give both from one pass", size.width,
                    size.height, frame.depth.size().width, frame.depth.size().height);
    if (point.radius > max_radius)
        return fail(ErrorCode::limit_exceeded, "The pick radius is {}: give at most {}", point.radius, max_radius);

    Request request{frame, point, window_around(point, size)};
    if (request.window.width == 0 || request.window.height == 0) return request;
    VERSO_TRY_ASSIGN(request.ids, device_->read_texels(frame.ids, {.region = request.window}));
    VERSO_TRY_ASSIGN(request.depths, device_->read_texels(frame.depth, {.region = request.window}));
    return request;
}

Result<void> Picker::hover(const PickFrame& frame, const PickPoint& point) {
    VERSO_TRY_ASSIGN(Request request, ask(frame, point));
    if (hovers_.size() == max_hovers) hovers_.pop_back();
    hovers_.push_back(std::move(request));
    return {};
}

Result<void> Picker::click(const PickFrame& frame, const PickPoint& point) {
    VERSO_TRY_ASSIGN(Request request, ask(frame, point));
    clicks_.push_back(std::move(request));
    return {};
}

Result<std::optional<Pick>> Picker::take_hover() {
    const auto newest =
        std::find_if(hovers_.rbegin(), hovers_.rend(), [](const Request& request) { return request.ready(); });
    if (newest == hovers_.rend()) return std::optional<Pick>();
    Result<std::optional<Pick>> answer = newest->answer();
    hovers_.erase(hovers_.begin(), newest.base());
    return answer;
}

Result<std::optional<Pick>> Picker::take_click() {
    if (clicks_.empty() || !clicks_.front().ready()) return std::optional<Pick>();
    Result<std::optional<Pick>> answer = clicks_.front().answer();
    clicks_.pop_front();
    return answer;
}

} // namespace verso
