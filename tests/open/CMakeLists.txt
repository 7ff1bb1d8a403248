verso_add_test(open choice_test.cpp LINK verso::verso)

find_package(X11 QUIET)
find_program(VERSO_XVFB_RUN xvfb-run)
if(X11_FOUND AND VERSO_XVFB_RUN)
    set(CMAKE_CROSSCOMPILING_EMULATOR ${VERSO_XVFB_RUN} --auto-servernum) # What ctest runs the program under.
    verso_add_test(present present_test.cpp LINK verso::verso X11::X11)
endif()
