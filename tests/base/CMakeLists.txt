verso_add_test(thread-pool thread_pool_test.cpp LINK verso::base)
