# A project that builds xrt as a part of itself, with settings that must not harm it. XRT is the
# folder of a checkout, or the release archive.
cmake_minimum_required(VERSION 3.24)
project(parent C)

set(BUILD_SHARED_LIBS ON)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_ASM_COMPILER false)
add_compile_options(-Wall -Wextra -Wconversion -Wpadded -Werror)

get_cmake_property(cached_before CACHE_VARIABLES)
if(IS_DIRECTORY "${XRT}")
  add_subdirectory("${XRT}" xrt)
else()
  include(FetchContent)
  FetchContent_Declare(xrt URL "${XRT}")
  FetchContent_MakeAvailable(xrt)
endif()
get_cmake_property(cached CACHE_VARIABLES)
list(REMOVE_ITEM cached ${cached_before})
list(FILTER cached EXCLUDE REGEX "^(XRT|xrt|FETCHCONTENT)_")
if(cached OR CMAKE_PROJECT_VERSION)
  message(FATAL_ERROR "xrt has set these in its parent: ${cached} ${CMAKE_PROJECT_VERSION}")
endif()

add_executable(hello ../../../examples/hello.c)
target_link_libraries(hello xrt::xrt)
install(TARGETS hello DESTINATION bin)

# It has coroutines, which need the assembly. The static library has to fit into a shared one.
add_library(plugin ../../ports/smoke.c)
add_executable(smoke EXCLUDE_FROM_ALL ../../ports/smoke.c)
target_link_libraries(plugin PRIVATE xrt::xrt)
target_link_libraries(smoke xrt::shared)
set_target_properties(plugin PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_target_properties(plugin smoke PROPERTIES C_STANDARD 11 COMPILE_OPTIONS -w)
