verso_add_test(read-routes routes_test.cpp LINK verso::verso SUITE conformance)
