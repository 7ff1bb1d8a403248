if(TARGET verso::soft)
    verso_add_test(soft atomics_test.cpp background_test.cpp clipping_test.cpp debugger_test.cpp large_passes_test.cpp
                   lookups_test.cpp timeout_test.cpp LINK verso::verso verso::compiler)
    verso_add_test(shared-edges shared_edges_test.cpp LINK verso::verso verso::compiler)
    verso_add_test(wild-draws wild_draws_test.cpp LINK verso::verso verso::compiler)
    include(VersoTestDrivers)
    verso_use_cuda_stand_in(wild-draws)
endif()
