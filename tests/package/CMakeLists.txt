# The package suite builds this outside the checkout. It is named here so that lint knows its flags.
verso_add_program(package-tools project/tools.cpp LINK verso::compiler verso::conformance verso::kit_files)
set_target_properties(package-tools PROPERTIES EXCLUDE_FROM_ALL ON)
