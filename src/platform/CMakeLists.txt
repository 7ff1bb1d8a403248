# The only room that knows the operating system, and the lowest: it uses the standard library alone. Each header is one
# topic, and its calls are the same on every system. A port adds a folder of sources; Linux and macOS share posix/.
if(EMSCRIPTEN)
    verso_add_library(platform browser/light_mutex.cpp browser/machine.cpp)
    return()
endif()

set(posix posix/files.cpp posix/library.cpp posix/pages.cpp posix/paths.cpp posix/process.cpp posix/threads.cpp)
if(WIN32)
    verso_add_library(platform no_memory_hints.cpp
        windows/files.cpp windows/library.cpp windows/light_mutex.cpp windows/machine.cpp windows/pages.cpp
        windows/paths.cpp windows/process.cpp windows/threads.cpp windows/waiting.cpp windows/window.cpp
        PRIVATE Threads::Threads dwmapi gdi32 synchronization user32)
    target_compile_definitions(verso_platform PRIVATE _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX=1)
elseif(APPLE)
    verso_add_library(platform ${posix} no_memory_hints.cpp
        macos/descriptors.cpp macos/light_mutex.cpp macos/machine.cpp macos/window.cpp
        PRIVATE Threads::Threads)
else()
    verso_add_library(platform ${posix} linux/descriptors.cpp linux/light_mutex.cpp linux/machine.cpp linux/memory.cpp
        PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    if(VERSO_SOFT) # Nothing else needs X11's headers.
        find_path(X11_INCLUDE_DIR X11/Xlib-xcb.h REQUIRED)
        target_sources(verso_platform PRIVATE linux/x11_window.cpp)
        target_include_directories(verso_platform SYSTEM PRIVATE ${X11_INCLUDE_DIR})
    endif()
endif()
