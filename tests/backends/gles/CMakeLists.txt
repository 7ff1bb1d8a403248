if(TARGET verso::gles)
    verso_add_test(gles gles_test.cpp LINK verso::verso verso::compiler)
endif()
