if(TARGET verso::soft)
    verso_add_test(soft large_passes_test.cpp LINK verso::verso verso::compiler)
endif()
