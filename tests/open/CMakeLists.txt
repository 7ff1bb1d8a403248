verso_add_test(open choice_test.cpp LINK verso::verso)

find_package(X11 QUIET)
find_program(VERSO_XVFB_RUN xvfb-run)
if(X11_FOUND AND VERSO_XVFB_RUN)
    # What ctest runs the program under. A server that resets between clients would refuse the next for a moment.
    set(CMAKE_CROSSCOMPILING_EMULATOR ${VERSO_XVFB_RUN} --auto-servernum "--server-args=-noreset -screen 0 1280x1024x24")
    verso_add_test(present present_test.cpp LINK verso::verso X11::X11)
endif()
