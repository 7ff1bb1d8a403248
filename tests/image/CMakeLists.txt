find_package(PkgConfig REQUIRED)
pkg_check_modules(other_codecs REQUIRED IMPORTED_TARGET stb spng libturbojpeg libwebp libzstd)

verso_add_test(image files_test.cpp formats_test.cpp samples_test.cpp LINK verso::image verso::blocks PkgConfig::other_codecs)
