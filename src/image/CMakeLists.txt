find_package(PkgConfig REQUIRED)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET GLOBAL spng libdeflate libturbojpeg libwebp libzstd OpenEXR)

verso_add_library(image
    decode.cpp encode.cpp file.cpp
    bmp.cpp exr.cpp jpeg.cpp ktx2.cpp npy.cpp packed_pixels.cpp png_plain_reader.cpp png_reader.cpp png_writer.cpp
    radiance.cpp tga.cpp webp.cpp
    basis/etc1s.cpp basis/huffman.cpp basis/uastc.cpp
    PUBLIC verso::pixels PRIVATE verso::blocks PkgConfig::codecs)
verso_vectorize(basis/etc1s.cpp basis/uastc.cpp png_plain_reader.cpp radiance.cpp)
