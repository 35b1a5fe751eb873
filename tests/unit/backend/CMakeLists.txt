add_library(tusk_backend_testing STATIC evaluator.cpp machine.cpp random_program.cpp world.cpp
            ${tusk_machine}/native.cpp)
target_include_directories(tusk_backend_testing PUBLIC .)
# Without errno, the evaluator's square root is the processor's.
target_compile_options(tusk_backend_testing PUBLIC ${TUSK_WARNINGS} -fno-strict-aliasing -fno-math-errno)
target_link_libraries(tusk_backend_testing PUBLIC tusk_backend)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp ${tusk_machine}/*_test.cpp)
add_executable(backend_tests ${tests})
target_link_libraries(backend_tests PRIVATE tusk_backend_testing GTest::gtest_main)
add_test(NAME backend COMMAND backend_tests)

add_executable(backend_benchmark EXCLUDE_FROM_ALL benchmark.cpp)
target_link_libraries(backend_benchmark PRIVATE tusk_backend_testing)
