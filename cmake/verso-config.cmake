# What `find_package(Verso)` reads. A component is the name of a target, as in `COMPONENTS scene`.
cmake_policy(VERSION 3.25)

include(CMakeFindDependencyMacro)

include(${CMAKE_CURRENT_LIST_DIR}/verso-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/VersoShaders.cmake)
if(imgui IN_LIST ${CMAKE_FIND_PACKAGE_NAME}_FIND_COMPONENTS)
    include(${CMAKE_CURRENT_LIST_DIR}/VersoImgui.cmake)
endif()

if(TARGET verso::scene)
    get_target_property(verso_scene_needs verso::scene INTERFACE_LINK_LIBRARIES) # The downloads hold GLM themselves.
endif()
if(glm::glm IN_LIST verso_scene_needs AND NOT TARGET glm::glm)
    if(scene IN_LIST ${CMAKE_FIND_PACKAGE_NAME}_FIND_COMPONENTS)
        find_dependency(glm)
    else()
        find_package(glm QUIET) # A project that never links verso::scene does without it.
    endif()
endif()

foreach(verso_component ${${CMAKE_FIND_PACKAGE_NAME}_FIND_COMPONENTS})
    if(TARGET verso::${verso_component})
        set(${CMAKE_FIND_PACKAGE_NAME}_${verso_component}_FOUND TRUE)
    elseif(${CMAKE_FIND_PACKAGE_NAME}_FIND_REQUIRED_${verso_component})
        set(${CMAKE_FIND_PACKAGE_NAME}_FOUND FALSE)
        set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE "This copy of Verso was built without verso::${verso_component}.")
        if(verso_component STREQUAL imgui)
            set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE "verso::imgui needs a Dear ImGui that pkg-config finds.")
        endif()
    endif()
endforeach()
