if(NOT EMSCRIPTEN)
    find_package(fmt REQUIRED)
    find_package(tl-expected REQUIRED)
endif()

verso_add_library(base result.cpp exact_math.cpp cpu_count.cpp thread_pool.cpp PUBLIC tl::expected fmt::fmt Threads::Threads)
