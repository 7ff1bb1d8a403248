find_package(PkgConfig REQUIRED)
pkg_check_modules(other_codecs REQUIRED IMPORTED_TARGET stb spng libdeflate libturbojpeg libwebp libzstd OpenEXR)

verso_add_test(image basis_test.cpp files_test.cpp formats_test.cpp fuzz_test.cpp tga_bmp_test.cpp
    LINK verso::image verso::blocks PkgConfig::other_codecs)
verso_add_test(image-samples samples_test.cpp LINK verso::image verso::blocks PkgConfig::other_codecs)
