add_executable(files_tests write_test.cpp)
target_compile_options(files_tests PRIVATE ${TUSK_WARNINGS} -O0)
target_link_libraries(files_tests PRIVATE tusk_files GTest::gtest_main)
add_test(NAME files COMMAND files_tests)
