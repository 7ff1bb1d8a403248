verso_add_test(bundle bundle_test.cpp LINK verso::fake)
verso_add_test(bundle-version-1 version_1_test.cpp LINK verso::verso SUITE conformance)
