# verso::imgui: the kit, and the Dear ImGui that pkg-config finds, for <verso/kit/imgui_renderer.h>. No library of ours
# holds any of ImGui, so this serves the build and an installed copy alike.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND AND TARGET verso::kit AND NOT TARGET verso::imgui)
    pkg_check_modules(verso_dear_imgui QUIET IMPORTED_TARGET GLOBAL imgui)
    if(verso_dear_imgui_FOUND)
        add_library(verso::imgui INTERFACE IMPORTED GLOBAL)
        target_link_libraries(verso::imgui INTERFACE verso::kit PkgConfig::verso_dear_imgui)
    endif()
endif()
