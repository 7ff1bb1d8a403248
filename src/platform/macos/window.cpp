#include "platform/window.h"

namespace verso::platform {

std::unique_ptr<Window> open_window(const WindowHandles& /*handles*/, bool /*vsync*/, std::string& error) {
    error = "On macOS, Verso has no windows; read the picture back, and show it yourself.";
    return nullptr;
}

} // namespace verso::platform
