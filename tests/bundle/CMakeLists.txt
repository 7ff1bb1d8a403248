verso_add_test(bundle bundle_test.cpp LINK verso::bundle)
