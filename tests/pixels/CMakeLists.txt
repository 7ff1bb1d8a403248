verso_add_test(pixels pixels_test.cpp LINK verso::pixels)
