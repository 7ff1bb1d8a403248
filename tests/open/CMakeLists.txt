verso_add_test(open choice_test.cpp LINK verso::verso)
