if(TARGET verso::soft)
    add_test(NAME render-command COMMAND /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/render_test.py $<TARGET_FILE:verso>)
    set_tests_properties(render-command PROPERTIES LABELS unit)
endif()
