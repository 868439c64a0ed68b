# A C++ library that exports its targets. With XRT, a checkout, it builds xrt as a part of itself.
cmake_minimum_required(VERSION 3.16)
project(words CXX)

set(CMAKE_CXX_STANDARD 11)  # xrt::cxx raises it.
if(XRT)
  set(XRT_INSTALL ON)
  add_subdirectory("${XRT}" xrt)
else()
  find_package(xrt REQUIRED)
endif()

add_library(words SHARED words.cc)
set_target_properties(words PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_link_libraries(words PUBLIC xrt::cxx)
install(TARGETS words EXPORT words)
install(EXPORT words DESTINATION lib/cmake/words)

add_executable(main main.cc)
target_link_libraries(main words)
