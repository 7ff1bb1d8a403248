verso_add_library(pixels format.cpp check.cpp convert.cpp cube.cpp mips.cpp srgb.cpp texture_image.cpp PUBLIC verso::base)
verso_vectorize(convert.cpp mips.cpp)

if(VERSO_SOFT OR VERSO_IMAGE)
    find_library(VERSO_ASTCENC astcenc REQUIRED)
    verso_add_library(blocks blocks.cpp astc.cpp bc1_to_5.cpp bc6h_and_7.cpp etc2.cpp
        PUBLIC verso::pixels PRIVATE ${VERSO_ASTCENC})
    target_compile_definitions(verso_blocks PRIVATE ASTCENC_DYNAMIC_LIBRARY)
endif()
