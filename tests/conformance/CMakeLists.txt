verso_add_program(run-checks run_checks.cpp LINK verso::conformance)
