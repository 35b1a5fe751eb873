cmake_minimum_required(VERSION 3.22)
project(tusk VERSION 0.1.0 LANGUAGES CXX)

set(TUSK_PHP_CONFIGS php-config CACHE STRING "The php-config of each PHP to build the extension for")
option(TUSK_BUILD_TESTS "Build the unit tests" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1")

find_program(CCACHE ccache)
if(CCACHE)
  # Relative paths give hits across clones; the sloppiness is what a precompiled header needs.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
      CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1 ${CCACHE})
endif()
find_package(fmt REQUIRED)
find_library(ZYDIS Zydis REQUIRED)

set(TUSK_WARNINGS -Wall -Wextra)
# Another compiler's new warning must not keep a user from installing.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12[.]")
  list(APPEND TUSK_WARNINGS -Werror)
endif()

function(tusk_sources variable)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# The folders that include no PHP header are built once, a library each.
function(tusk_library folder)
  tusk_sources(sources ${folder})
  if(sources)
    add_library(tusk_${folder} STATIC ${sources})
    target_include_directories(tusk_${folder} PUBLIC src)
    target_compile_options(tusk_${folder} PRIVATE ${TUSK_WARNINGS})
    target_link_libraries(tusk_${folder} PUBLIC fmt::fmt ${ARGN})
  endif()
endfunction()

tusk_library(ir)
tusk_library(opt tusk_ir)
tusk_library(backend tusk_ir ${ZYDIS})
tusk_library(cache)
tusk_library(dump)
tusk_library(symbols tusk_backend)
tusk_library(files)
tusk_library(saved_profile tusk_files)

target_compile_options(tusk_dump PRIVATE -O1 -g0)

tusk_sources(sources cli)
add_executable(tusk ${sources})
target_compile_definitions(tusk PRIVATE TUSK_VERSION="${PROJECT_VERSION}")
# The command mostly waits for PHP, so it is built for a short compile time.
target_compile_options(tusk PRIVATE ${TUSK_WARNINGS} -Og -g0)
set_source_files_properties(src/cli/site/alignment.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(tusk PRIVATE tusk_dump tusk_files tusk_opt tusk_saved_profile)
install(TARGETS tusk DESTINATION bin COMPONENT command)
install(FILES stubs/tusk.php DESTINATION share/tusk/stubs COMPONENT command)

foreach(php_config IN LISTS TUSK_PHP_CONFIGS)
  execute_process(COMMAND ${php_config} --version OUTPUT_VARIABLE php_version RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Cannot run ${php_config}: install PHP's development files, or set TUSK_PHP_CONFIGS")
  endif()
  execute_process(COMMAND ${php_config} --include-dir OUTPUT_VARIABLE php_include
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" php_version "${php_version}")
  if(NOT php_version MATCHES "^8[.][25]$")
    message(FATAL_ERROR "Tusk supports PHP 8.2 and 8.5, but ${php_config} is for ${php_version}")
  endif()
  tusk_sources(sources zend profile region runtime translate insight jit extension)
  set(target tusk_php${php_version})
  add_library(${target} MODULE ${sources})
  target_include_directories(${target} SYSTEM PRIVATE
    ${php_include} ${php_include}/main ${php_include}/Zend ${php_include}/TSRM)
  target_compile_definitions(${target} PRIVATE TUSK_VERSION="${PROJECT_VERSION}")
  # PHP's headers pun types freely, and PHP itself is built without strict aliasing.
  target_compile_options(${target} PRIVATE ${TUSK_WARNINGS} -fno-strict-aliasing -fno-plt)
  target_link_libraries(${target} PRIVATE tusk_opt tusk_backend tusk_cache tusk_saved_profile)
  target_link_libraries(${target} PRIVATE tusk_dump tusk_files tusk_symbols)
  target_precompile_headers(${target} PRIVATE <algorithm> <functional> <map> <memory_resource>
    <optional> <ranges> <span> <unordered_map> <vector> <zend/engine.h>)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME tusk LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${php_version})
  install(TARGETS ${target} DESTINATION lib/tusk/${php_version} COMPONENT php${php_version})
endforeach()

if(TUSK_BUILD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  file(GLOB suites CONFIGURE_DEPENDS tests/unit/*/CMakeLists.txt)
  foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endif()
