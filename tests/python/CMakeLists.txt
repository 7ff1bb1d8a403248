if(NOT VERSO_PYTHON)
    return()
endif()

set(pytest ${Python_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider)
add_test(NAME python COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_module.py ${CMAKE_CURRENT_SOURCE_DIR}/test_batches.py)
add_test(NAME python-scenes COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_scenes.py)
add_test(NAME python-datasets COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_datasets.py)
add_test(NAME viewer COMMAND xvfb-run -a -s "-noreset -screen 0 1280x1024x24" ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_viewer.py)
add_test(NAME example-window
    COMMAND xvfb-run -a -s "-noreset -screen 0 1280x1024x24" ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_window_example.py)
add_test(NAME python-memory COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_memory.py)
add_test(NAME manual-pages COMMAND ${pytest} ${PROJECT_SOURCE_DIR}/tests/manual/test_pages.py)
add_test(NAME manual-program COMMAND ${pytest} ${PROJECT_SOURCE_DIR}/tests/manual/test_program.py)
add_test(NAME python-device COMMAND xvfb-run -a ${pytest}
    ${CMAKE_CURRENT_SOURCE_DIR}/test_device.py ${CMAKE_CURRENT_SOURCE_DIR}/test_device_reads.py)
add_test(NAME python-device-names COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_device_names.py)
set_tests_properties(python-device python-device-names PROPERTIES
    LABELS python ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
set_tests_properties(python python-scenes python-datasets viewer example-window python-memory manual-pages manual-program
    PROPERTIES
    LABELS python ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;VERSO_PROGRAM=$<TARGET_FILE:verso>")
if(TARGET cuda_stand_in)
    include(VersoTestDrivers)
    add_test(NAME python-cuda COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_cuda.py)
    set_tests_properties(python-cuda PROPERTIES LABELS python ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
    verso_use_cuda_stand_in(python-cuda)
endif()
set_tests_properties(python-memory manual-program PROPERTIES LABELS soak)
