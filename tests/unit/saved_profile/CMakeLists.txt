add_executable(saved_profile_tests saved_profile_test.cpp)
target_compile_options(saved_profile_tests PRIVATE ${TUSK_WARNINGS} -O0)
target_link_libraries(saved_profile_tests PRIVATE tusk_saved_profile GTest::gtest_main)
add_test(NAME saved_profile COMMAND saved_profile_tests)
