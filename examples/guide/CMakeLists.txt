# The programs that the guide quotes. Each is run, and must print what is given here.
function(verso_add_example name output)
    verso_add_program(example-${name} ${name}.cpp LINK verso::verso)
    add_test(NAME example-${name} COMMAND example-${name})
    set_tests_properties(example-${name} PROPERTIES LABELS unit PASS_REGULAR_EXPRESSION "${output}")
endfunction()

verso_add_example(hello "1228800 bytes, red is 255")
verso_add_example(triangle "center is 0 255 0")
verso_add_example(frames "0 1 2 3 4 5 5 ")
verso_add_example(await "count is 42")
verso_add_example(fake "was lost.*DownloadTexture \"ids\" 1x1 at .2, 3.")
verso_add_example(debugging "lit.frag:10: pixel .40, 8.: normal 0.27, -0.73, 0.62.*lit.frag:8: pixel .0, 0.: `color` is NaN")

verso_bake_shaders(example-debugging NAME lit_shaders FILES cover.vert lit.frag)
verso_bake_shaders(example-triangle NAME triangle_shaders FILES triangle.vert triangle.frag)
