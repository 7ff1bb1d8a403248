# The installed libverso holds this, and with it a hidden copy of the kit's capture and mip builder.
verso_add_library(c
    boundary.cpp capture.cpp device.cpp mips.cpp objects.cpp passes.cpp pipelines.cpp reads.cpp reflection.cpp
    resources.cpp values.cpp
    PRIVATE verso::kit verso::verso)
set_property(SOURCE values.cpp PROPERTY COMPILE_DEFINITIONS VERSO_VERSION="${PROJECT_VERSION}")
