# The pages of the browser build, each left in bin/ as NAME.html beside its NAME.js and NAME.wasm.

function(verso_add_page name page)
    verso_add_program(${name} ${ARGN})
    target_link_options(${name} PRIVATE -sENVIRONMENT=web)
    configure_file(${page} ${PROJECT_BINARY_DIR}/bin/${name}.html @ONLY)
endfunction()

verso_add_page(minimal minimal/page.html minimal/main.cpp LINK verso::verso)
verso_bake_shaders(minimal NAME shaders FILES minimal/triangle.vert minimal/triangle.frag)

verso_add_page(demo demo/page.html demo/main.cpp demo/renderer.cpp demo/sunset.cpp LINK verso::verso verso::kit)
verso_bake_shaders(demo NAME shaders
    FILES demo/cover.vert demo/id.frag demo/sphere.frag demo/sphere.vert demo/tone_map.frag)

verso_add_page(tests tests/page.html tests/main.cpp tests/live.cpp tests/load.cpp tests/pick_times.cpp
    LINK verso::conformance verso::kit)
verso_bake_shaders(tests NAME shaders FILES demo/cover.vert tests/load.frag)
target_link_options(tests PRIVATE -O1) # Binaryen takes longer over the suite than the suite takes to run.
