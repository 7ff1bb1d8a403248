verso_add_library(spirv module.cpp reader.cpp specialization.cpp structure.cpp PUBLIC verso::base)
