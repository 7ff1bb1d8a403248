find_package(asmjit CONFIG REQUIRED)

# Both encoders compile everywhere, and the linker takes the one that is used.
verso_add_library(jit
    compile.cpp jit.cpp processor.cpp
    program/builder.cpp program/expressions.cpp program/value.cpp
    translate/arithmetic.cpp translate/counted_loop.cpp translate/glsl_functions.cpp translate/images.cpp
    translate/math.cpp translate/probes.cpp translate/storage.cpp translate/translate.cpp translate/values.cpp
    passes/divergence.cpp passes/lookups.cpp passes/mask.cpp passes/prune.cpp passes/schedule.cpp
    lower/arithmetic.cpp lower/dense_access.cpp lower/lower.cpp lower/memories.cpp
    lower/scattered_access.cpp lower/step.cpp lower/texel_loads.cpp lower/texel_rows.cpp lower/variables.cpp lower/writer.cpp
    machine/allocate.cpp machine/assembly.cpp machine/executable.cpp machine/flow.cpp machine/holdings.cpp
    machine/lifetimes.cpp machine/simplify.cpp
    x86/scalars.cpp x86/target.cpp x86/vectors.cpp
    arm/target.cpp
    PUBLIC verso::bundle PRIVATE verso::spirv asmjit::asmjit)
# Debian's asmjit fits into a shared library only if its symbols stay inside. This reaches users' links too.
if(LINUX)
    target_link_options(verso_jit INTERFACE LINKER:--exclude-libs=libasmjit.a LINKER:--exclude-libs=libverso_jit.a)
endif()
