target_sources(verso_python PRIVATE
    arguments.cpp arrays.cpp calls.cpp commands.cpp device.cpp enumerations.cpp mips.cpp readers.cpp reads.cpp
    records.cpp resources.cpp saving.cpp scene_textures.cpp shaders.cpp)
target_include_directories(verso_python PRIVATE ..)
target_link_libraries(verso_python PRIVATE verso::compiler)
