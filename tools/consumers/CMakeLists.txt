cmake_minimum_required(VERSION 3.16)
project(hello C)

find_package(xrt 0.1 REQUIRED)

add_executable(hello ../../examples/hello.c)
target_link_libraries(hello xrt::xrt)

add_executable(hello_shared ../../examples/hello.c)
target_link_libraries(hello_shared xrt::shared)
