verso_add_library(bundle bundle.cpp PUBLIC verso::base)
