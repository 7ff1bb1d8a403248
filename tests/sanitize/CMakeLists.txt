if(NOT TARGET verso::soft)
    return()
endif()

verso_add_test(soft-checks soft_checks_test.cpp LINK verso::conformance SUITE sanitize)
