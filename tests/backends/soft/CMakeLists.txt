if(TARGET verso::soft)
    verso_add_test(soft large_passes_test.cpp LINK verso::verso verso::compiler)
    verso_add_test(shared-edges shared_edges_test.cpp LINK verso::verso verso::compiler)
endif()
