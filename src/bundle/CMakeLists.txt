verso_add_library(bundle bundle.cpp reflection.cpp PUBLIC verso::base)
