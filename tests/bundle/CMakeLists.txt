verso_add_test(bundle bundle_test.cpp LINK verso::fake)
verso_add_test(bundle-versions versions_test.cpp LINK verso::verso SUITE conformance)
