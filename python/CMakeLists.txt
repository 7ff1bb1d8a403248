if(NOT SKBUILD AND EXISTS /usr/bin/python3)
    # The system's own, whose NumPy the tests use, before any version manager's.
    set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python to build the module for")
endif()
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

Python_add_library(verso_python MODULE WITH_SOABI
    cameras.cpp
    device_frames.cpp dlpack.cpp frames.cpp images.cpp meshes.cpp module.cpp placing.cpp posing.cpp renderers.cpp scenes.cpp
    lights.cpp materials.cpp objects.cpp streams.cpp views.cpp)
target_link_libraries(verso_python PRIVATE verso::verso verso::scene verso::kit_files pybind11::headers verso_options)
target_link_options(verso_python PRIVATE LINKER:--gc-sections,--as-needed,--exclude-libs,ALL)
target_compile_options(verso_python PRIVATE -O1) # Bindings take long to optimize, and only pass arguments on.
target_compile_definitions(verso_python PRIVATE VERSO_VERSION="${PROJECT_VERSION}")
if(TARGET verso::cuda)
    set_property(SOURCE device_frames.cpp scenes.cpp APPEND PROPERTY COMPILE_DEFINITIONS VERSO_HAS_CUDA)
endif()
set_target_properties(verso_python PROPERTIES
    OUTPUT_NAME _native CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/verso)

add_subdirectory(device)

foreach(file __init__.py _awaiting.py _descriptors.py _native.pyi _native_device.pyi py.typed)
    configure_file(verso/${file} verso/${file} COPYONLY)
endforeach()

if(SKBUILD)
    install(TARGETS verso_python LIBRARY DESTINATION verso COMPONENT python)
    if(VERSO_SELF_CONTAINED)
        install(DIRECTORY ${CMAKE_FIND_ROOT_PATH}/notices DESTINATION verso COMPONENT python)
    endif()
else()
    set_target_properties(verso_python PROPERTIES BUILD_RPATH ${PROJECT_BINARY_DIR}/lib) # For wgpu-native.
endif()
