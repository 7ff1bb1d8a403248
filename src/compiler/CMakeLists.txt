find_package(glslang CONFIG REQUIRED)
find_package(SPIRV-Tools-opt CONFIG REQUIRED)
find_package(spirv_cross_core CONFIG REQUIRED)
find_package(spirv_cross_glsl CONFIG REQUIRED)

verso_add_library(compiler
    compile.cpp debug_info.cpp deep_stack.cpp downgrade.cpp flatten.cpp glsl.cpp half_conversions.cpp intake.cpp
    interface.cpp module.cpp names.cpp optimize.cpp portability.cpp reflect.cpp size.cpp sizing.cpp syntax_tree.cpp
    essl/essl.cpp essl/lower.cpp
    wgsl/arithmetic.cpp wgsl/entry_point.cpp wgsl/formulas.cpp wgsl/images.cpp wgsl/memory.cpp wgsl/program.cpp
    wgsl/writer.cpp
    PUBLIC verso::bundle
    PRIVATE verso::spirv
            glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits SPIRV-Tools-opt spirv-cross-glsl)
