# A user's project. It fetches Verso if it is given a REPOSITORY, and otherwise finds an installed copy.
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES CXX)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(verso GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
    FetchContent_MakeAvailable(verso)
else()
    find_package(Verso 0.1 REQUIRED COMPONENTS compiler conformance kit_files scene)
    add_executable(tools tools.cpp)
    target_link_libraries(tools PRIVATE verso::compiler verso::conformance verso::kit_files)
endif()

add_executable(triangle guide/triangle.cpp)
target_link_libraries(triangle PRIVATE verso::verso)
verso_bake_shaders(triangle NAME triangle_shaders FILES guide/triangle.vert guide/triangle.frag)

if(TARGET verso::scene)
    add_executable(thumbnail thumbnail/main.cpp)
    target_link_libraries(thumbnail PRIVATE verso::verso verso::scene verso::image)
endif()

if(NOT REPOSITORY)
    add_executable(own-new own_new.cpp)
    target_link_libraries(own-new PRIVATE verso::verso)
endif()

if(TARGET verso::static)
    add_executable(static-thumbnail thumbnail/main.cpp)
    target_link_libraries(static-thumbnail PRIVATE verso::static)
    add_library(plugin MODULE tools.cpp)
    target_link_libraries(plugin PRIVATE verso::static)
endif()
