verso_add_library(fake command_log.cpp fake.cpp PUBLIC verso::core)
