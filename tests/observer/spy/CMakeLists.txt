# Read once for each PHP. The spy is built with that one's tusk.so, and lies beside it.
set(spy spy_php${php_name})
add_library(${spy} MODULE log.cpp module.cpp observer.cpp)
get_target_property(php_headers ${target} INCLUDE_DIRECTORIES)
target_include_directories(${spy} SYSTEM PRIVATE ${php_headers} ${PROJECT_SOURCE_DIR}/src)
target_compile_options(${spy} PRIVATE ${TUSK_WARNINGS} -O1 -fno-strict-aliasing)
target_link_libraries(${spy} PRIVATE fmt::fmt)
set_target_properties(${spy} PROPERTIES
  PREFIX "" OUTPUT_NAME spy LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${php_name})
add_dependencies(${target} ${spy})
