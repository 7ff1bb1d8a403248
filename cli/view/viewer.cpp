#include "view/viewer.h"

#include <verso/image/encode.h>

#include "base/fail.h"
#include "command.h"
#include "platform/paths.h"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <filesystem>

namespace verso::cli {
namespace {

/// Enough for the meter's readings of a new picture to arrive.
constexpr uint32_t frames_to_settle = 8;

PickPoint pixel_at(glm::dvec2 position) { return {int32_t(std::floor(position.x)), int32_t(std::floor(position.y))}; }

Result<void> save_screenshot(const Readback& ticket) {
    std::string path;
    std::error_code unreadable; // Saving reports it.
    for (uint32_t number = 1; path.empty() || std::filesystem::exists(platform::path_of(path), unreadable); ++number)
        path = fmt::format("screenshot-{}.png", number);
    VERSO_TRY_ASSIGN(const ImageView pixels, ticket.pixels());
    VERSO_TRY(save_image(path, pixels));
    report("saved " + path);
    return {};
}

void print_click(const scene::Model& model, const Pick& pick) {
    if (pick.id == 0) return;
    fmt::print("node {} {} at {:.6g}, {:.6g}, {:.6g}\n", pick.id - 1, json_string(model.nodes[pick.id - 1].name),
               pick.position[0], pick.position[1], pick.position[2]);
    std::fflush(stdout);
}

} // namespace

Viewer::Viewer(const Parts& parts, const scene::Lighting& lighting)
    : parts_(parts), picker_(parts.device), orbit_(framed()) {
    view_.lighting = lighting;
}

scene::Framed Viewer::framed() const {
    const Size size = parts_.window.size();
    return scene::frame_model(parts_.scene.model(), {&parts_.scene.pose(), 1},
                              {.size = {std::max(size.width, 1u), std::max(size.height, 1u)}, .fill = 0.8});
}

Result<void> Viewer::run() {
    for (bool idle = false;;) {
        const Input input = parts_.window.take_input(idle);
        const Size size = parts_.window.size();
        const bool visible = size.width != 0 && size.height != 0;
        if (visible) VERSO_TRY(draw(input));
        if (input.close || !visible) parts_.device.work_done().wait();
        VERSO_TRY(take_answers());
        if (input.close) return {};
        idle = !visible || is_settled();
    }
}

Result<void> Viewer::draw(const Input& input) {
    const auto start = std::chrono::steady_clock::now();
    const scene::View before = view_;
    if (input.reframe) orbit_ = Orbit(framed());
    view_.size = parts_.window.size();
    orbit_.follow(input, view_.size.height);
    view_.camera = orbit_.camera();
    const bool changed = view_.size != before.size || view_.camera.to_world != before.camera.to_world;
    quiet_frames_ = changed ? 0 : quiet_frames_ + 1;

    VERSO_TRY_ASSIGN(view_.exposure, parts_.meter.update(float(frame_seconds_)));
    if (!input.cursor) view_.highlight = 0;
    const bool hovers = input.cursor && (changed || input.cursor != cursor_);
    view_.outputs.ids = hovers || !input.clicks.empty();
    cursor_ = input.cursor;

    VERSO_TRY_ASSIGN(const scene::DrawnView drawn, parts_.renderer.draw(parts_.scene, view_));
    VERSO_TRY(ask(input, drawn, hovers));
    VERSO_TRY(parts_.device.present(parts_.surface, drawn.color));
    show_frame_time(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    return {};
}

Result<void> Viewer::ask(const Input& input, const scene::DrawnView& drawn, bool hovers) {
    if (quiet_frames_ < frames_to_settle) VERSO_TRY(parts_.meter.measure(drawn.radiance));
    if (hovers) VERSO_TRY(picker_.hover(drawn.pick, pixel_at(*input.cursor)));
    for (const glm::dvec2& click : input.clicks) VERSO_TRY(picker_.click(drawn.pick, pixel_at(click)));
    if (input.screenshot) {
        VERSO_TRY_ASSIGN(Readback ticket, parts_.device.readback(drawn.color));
        screenshots_.push_back(std::move(ticket));
    }
    return {};
}

Result<void> Viewer::take_answers() {
    VERSO_TRY_ASSIGN(const std::optional<Pick> hover, picker_.take_hover());
    if (hover && cursor_ && std::exchange(view_.highlight, hover->id) != hover->id) quiet_frames_ = 0;
    while (true) {
        VERSO_TRY_ASSIGN(const std::optional<Pick> click, picker_.take_click());
        if (!click) break;
        print_click(parts_.scene.model(), *click);
    }
    for (; !screenshots_.empty() && screenshots_.front().ready(); screenshots_.pop_front())
        if (const Result<void> saved = save_screenshot(screenshots_.front()); !saved) report(saved.error().message);
    return {};
}

/// Then the next frame would be this one again.
bool Viewer::is_settled() const {
    const bool adapted = std::abs(parts_.meter.target_stops().value_or(view_.exposure) - view_.exposure) < 0.01f;
    return adapted && quiet_frames_ >= frames_to_settle && picker_.pending() == 0 && screenshots_.empty();
}

void Viewer::show_frame_time(double seconds) {
    frame_seconds_ = frame_seconds_ == 0 ? seconds : std::lerp(frame_seconds_, seconds, 0.2);
    const AdapterInfo& adapter = parts_.device.adapter();
    parts_.window.set_title(fmt::format("{} - {:.1f} ms - {} on {}", parts_.scene.model().name, frame_seconds_ * 1000,
                                        name_of(adapter.backend), adapter.name));
}

} // namespace verso::cli
