verso_add_library(pixels format.cpp check.cpp convert.cpp cube.cpp mips.cpp srgb.cpp texture_image.cpp PUBLIC verso::base)
# GCC vectorizes loops of unknown length only from this level on.
set_source_files_properties(convert.cpp mips.cpp PROPERTIES COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O3>)
