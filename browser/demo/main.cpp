// Hover picking and automatic exposure on a page's only thread. Each frame asks its questions, and uses whatever
// answers have come in. Add ?webgl2 to the address to pass over WebGPU.
#include "renderer.h"

#include <verso/kit/exposure.h>
#include <verso/kit/picker.h>
#include <verso/verso.h>

#include <emscripten/emscripten.h>
#include <emscripten/html5.h>
#include <fmt/core.h>

#include <algorithm>

// clang-format off
EM_JS_DEPS(demo, "$UTF8ToString");
EM_JS(void, set_text, (const char* id, const char* text), {
    document.getElementById(UTF8ToString(id)).textContent = UTF8ToString(text);
});
EM_JS(bool, wants_webgl2, (), { return location.search == '?webgl2'; });
// clang-format on

namespace demo {
namespace {

using namespace verso;

constexpr const char* canvas = "#view";
const NativeWindow window{.system = WindowSystem::canvas, .canvas = canvas};

void show(const char* id, const std::string& text) { set_text(id, text.c_str()); }

std::string delay_of(uint64_t frames) { return fmt::format("answered in {} frame{}", frames, frames == 1 ? "" : "s"); }

Size canvas_size() {
    double width = 0, height = 0;
    emscripten_get_element_css_size(canvas, &width, &height);
    const double scale = emscripten_get_device_pixel_ratio();
    return {std::max(uint32_t(width * scale), 1u), std::max(uint32_t(height * scale), 1u)};
}

class Demo {
public:
    explicit Demo(Device device)
        : device_(std::move(device)),
          surface_(device_.create_surface({.window = window}).value()),
          renderer_(device_),
          meter_(ExposureMeter::create(device_).value()),
          picker_(device_) {
        show("backend", device_.adapter().backend == Backend::webgpu ? "WebGPU" : "WebGL2");
    }

    void move_pointer(const EmscriptenMouseEvent& event) {
        const double scale = emscripten_get_device_pixel_ratio();
        pointer_ = PickPoint{int32_t(event.targetX * scale), int32_t(event.targetY * scale)};
        if (event.buttons == 0) return;
        camera_.yaw -= 0.005f * float(event.movementX);
        camera_.pitch = std::clamp(camera_.pitch + 0.005f * float(event.movementY), -1.4f, 1.4f);
    }

    void draw_frame(double milliseconds) {
        const double elapsed = milliseconds - std::exchange(last_time_, milliseconds);
        ++number_;
        take_answers(float(elapsed / 1000));

        const Size size = canvas_size();
        if (size != frame_.shown.size()) frame_ = Frame(device_, size);
        camera_.aspect = float(size.width) / float(size.height);
        renderer_.draw(frame_, camera_, hovered_, meter_.stops());
        ask_questions();
        device_.present(surface_, frame_.shown).value();
        show("frame", fmt::format("{:.1f} ms", elapsed));
    }

private:
    void ask_questions() {
        meter_.measure(frame_.light).value();
        if (!metered_) metered_.emplace(device_.work_done(), number_);
        if (pointer_) picker_.hover({frame_.ids, frame_.depth, camera_.world_from_clip(), number_}, *pointer_).value();
    }

    void take_answers(float seconds) {
        meter_.update(seconds).value();
        if (metered_ && metered_->first.ready()) {
            show("exposure", fmt::format("{:+.2f} stops, {}", meter_.stops(), delay_of(number_ - metered_->second)));
            metered_.reset();
        }
        if (const std::optional<Pick> pick = picker_.take_hover().value()) {
            hovered_ = pick->id;
            const auto [x, y, z] = pick->position;
            const std::string found = fmt::format("sphere {} at ({:.2f}, {:.2f}, {:.2f})", hovered_, x, y, z);
            show("pick", (hovered_ ? found : "the sky") + ", " + delay_of(number_ - pick->tag));
        }
    }

    Device device_;
    Surface surface_;
    Renderer renderer_;
    ExposureMeter meter_;
    Picker picker_;
    Frame frame_;
    Camera camera_;

    std::optional<PickPoint> pointer_;
    uint32_t hovered_ = 0;
    uint64_t number_ = 0;
    double last_time_ = emscripten_performance_now();
    std::optional<std::pair<Readback, uint64_t>> metered_; ///< Ends with the meter's reading of that frame.
};

/// Runs a step, and shows what went wrong if it fails.
bool attempt(auto step) {
    try {
        step();
        return true;
    } catch (const Exception& error) {
        show("backend", error.what());
        return false;
    }
}

Task<> start() {
    Result<Device> device =
        co_await request_device({.backend = wants_webgl2() ? Backend::gles : Backend::automatic, .window = window});
    static std::optional<Demo> demo;
    if (!attempt([&] { demo.emplace(std::move(device).value()); })) co_return;

    emscripten_set_mousemove_callback(canvas, nullptr, false, [](int, const EmscriptenMouseEvent* event, void*) {
        demo->move_pointer(*event);
        return true;
    });
    emscripten_request_animation_frame_loop(
        [](double milliseconds, void*) { return attempt([&] { demo->draw_frame(milliseconds); }); }, nullptr);
}

} // namespace
} // namespace demo

int main() { static const verso::Task<> task = demo::start(); }
