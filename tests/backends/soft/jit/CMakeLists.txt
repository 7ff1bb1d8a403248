if(TARGET verso::soft)
    verso_add_test(jit arithmetic_test.cpp cache_test.cpp safety_test.cpp LINK verso::verso verso::compiler verso::soft_jit)
endif()
