verso_add_test(spirv reader_test.cpp LINK verso::spirv verso::compiler)
