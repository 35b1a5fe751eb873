add_executable(cache_tests code_writing_test.cpp presence_test.cpp room_test.cpp)
target_compile_options(cache_tests PRIVATE ${TUSK_WARNINGS} -O0)
target_link_libraries(cache_tests PRIVATE tusk_cache GTest::gtest_main)
add_test(NAME cache COMMAND cache_tests)
