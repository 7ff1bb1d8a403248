// A window with a UI, picking and auto-exposure, none of which waits for the device. It takes a back end's name.
#include <verso/kit/exposure.h>
#include <verso/kit/imgui_renderer.h>
#include <verso/verso.h>

#include "boxes.h"

#include <cstdio>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

// GLFW's own header for these would bring in all of Xlib.
extern "C" void* glfwGetX11Display();
extern "C" unsigned long glfwGetX11Window(GLFWwindow* window);

using namespace verso;

/// This UI needs only the mouse. ImGui's own GLFW back end passes on the keyboard too.
void begin_ui_frame(GLFWwindow* window, Size size, float seconds) {
    double x = 0, y = 0;
    glfwGetCursorPos(window, &x, &y);
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {float(size.width), float(size.height)};
    io.DeltaTime = seconds;
    io.MousePos = {float(x), float(y)};
    io.MouseDown[0] = glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS;
    ImGui::NewFrame();
}

void show_panel(Boxes::Settings& settings, ImTextureID light) {
    ImGui::SetNextWindowPos({10, 10}, ImGuiCond_Once);
    ImGui::Begin("Boxes", nullptr, ImGuiWindowFlags_AlwaysAutoResize);
    ImGui::SliderFloat("Sun", &settings.sun_stops, -8, 8, "%.1f stops");
    ImGui::SliderAngle("Turn", &settings.turn, -180, 180);
    ImGui::Text("Exposure: %+.1f stops", settings.exposure_stops);
    ImGui::Text("Hovered: %u, selected: %u", settings.hovered, settings.selected);
    ImGui::Text("Before exposure:");
    ImGui::Image(light, {128, 128 * ImGui::GetIO().DisplaySize.y / ImGui::GetIO().DisplaySize.x});
    ImGui::End();
}

/// Asks about this frame, and takes the answers about earlier ones.
void pick(Picker& picker, const PickFrame& frame, Boxes::Settings& settings) {
    const ImGuiIO& io = ImGui::GetIO();
    const PickPoint point = io.WantCaptureMouse ? PickPoint{-1, -1} : PickPoint{int(io.MousePos.x), int(io.MousePos.y)};
    picker.hover(frame, point).value();
    if (ImGui::IsMouseClicked(0) && !io.WantCaptureMouse) picker.click(frame, point).value();

    if (const std::optional<Pick> hover = picker.take_hover().value()) settings.hovered = hover->id;
    while (const std::optional<Pick> click = picker.take_click().value()) {
        settings.selected = click->id;
        std::printf("box %u at %.2f %.2f %.2f\n", click->id, click->position[0], click->position[1],
                    click->position[2]);
        std::fflush(stdout);
    }
}

void run(GLFWwindow* window, Backend backend) {
    const NativeWindow native{
        .system = WindowSystem::x11, .display = glfwGetX11Display(), .x11_window = glfwGetX11Window(window)};
    Device device = open_device({.backend = backend, .window = native, .draw_in_background = true}).value();
    const Surface surface = device.create_surface({.window = native}).value();
    ExposureMeter meter = ExposureMeter::create(device).value();
    Picker picker(device);
    Boxes boxes(device);
    Boxes::Settings settings;

    ImGui::CreateContext();
    ImGuiRenderer ui(device);
    ui.upload_fonts().value();

    ImGui::GetIO().IniFilename = nullptr;
    for (double last = 0; !glfwWindowShouldClose(window) && !glfwGetKey(window, GLFW_KEY_ESCAPE); glfwPollEvents()) {
        int width = 0, height = 0;
        glfwGetFramebufferSize(window, &width, &height);
        const Size size{uint32_t(std::max(width, 1)), uint32_t(std::max(height, 1))};
        const double now = glfwGetTime(), seconds = now - std::exchange(last, now);

        settings.exposure_stops = meter.update(float(seconds)).value();
        const Boxes::Drawn drawn = boxes.draw(size, settings);
        meter.measure(drawn.light).value();

        begin_ui_frame(window, size, float(seconds));
        pick(picker, drawn.pick, settings);
        show_panel(settings, ui.id_of(drawn.light));

        ImGui::Render();
        ui.draw(drawn.picture).value();
        device.present(surface, drawn.picture).value();
    }
    ImGui::DestroyContext();
}

int main(int count, char** words) try {
    const auto named = std::ranges::find(selectable_backends, std::string_view(count > 1 ? words[1] : "auto"),
                                         [](Backend backend) { return name_of(backend); });
    if (named == selectable_backends.end()) return std::fputs("name a back end, such as soft or vulkan\n", stderr), 2;
    if (!glfwInit()) return std::fputs("there is no display: set DISPLAY\n", stderr), 1;
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    GLFWwindow* window = glfwCreateWindow(800, 500, "Verso's boxes", nullptr, nullptr);
    if (!window) return std::fputs("the window could not be opened\n", stderr), 1;
    // A press that ends between two frames still counts.
    glfwSetInputMode(window, GLFW_STICKY_MOUSE_BUTTONS, GLFW_TRUE);
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
    run(window, *named);
    glfwTerminate();
} catch (const Exception& error) {
    return std::fprintf(stderr, "%s\n", error.what()), 1;
}
