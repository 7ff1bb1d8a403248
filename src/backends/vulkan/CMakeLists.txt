# Only the headers: the loader is opened at run time.
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)

verso_add_library(vulkan
    adapters.cpp api.cpp barriers.cpp bindings.cpp driver.cpp encoder.cpp instance.cpp logical_device.cpp
    long_constants.cpp memory.cpp memory_types.cpp physical_device.cpp pipeline.cpp queue.cpp range_allocator.cpp resources.cpp
    scissor_table.cpp swapchain.cpp
    ../../interop/vulkan.cpp
    PUBLIC verso::core
    PRIVATE verso::spirv)
target_compile_options(verso_vulkan PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_include_directories(verso_vulkan SYSTEM PUBLIC $<BUILD_INTERFACE:${VULKAN_INCLUDE_DIR}>)
