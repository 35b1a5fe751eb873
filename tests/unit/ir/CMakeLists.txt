add_executable(ir_tests cfg_test.cpp checker_test.cpp text_test.cpp)
target_compile_options(ir_tests PRIVATE ${TUSK_WARNINGS})
target_link_libraries(ir_tests PRIVATE tusk_ir GTest::gtest_main)
add_test(NAME ir COMMAND ir_tests)
