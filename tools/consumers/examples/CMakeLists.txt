# Links each C example to an installed package twice, as NAME and NAME_shared.
cmake_minimum_required(VERSION 3.16)
project(examples C)

find_package(xrt REQUIRED)

set(CMAKE_C_STANDARD 11)
file(GLOB sources ../../../examples/*.c ../../ports/smoke.c ../../ports/sockets.c)
if(WIN32)
  list(FILTER sources EXCLUDE REGEX "/wc\\.c$")  # It needs POSIX.
endif()

foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  add_library(${name}_object OBJECT "${source}")
  target_link_libraries(${name}_object PRIVATE xrt::xrt)
  add_executable(${name} $<TARGET_OBJECTS:${name}_object>)
  add_executable(${name}_shared $<TARGET_OBJECTS:${name}_object>)
  target_link_libraries(${name} xrt::xrt)
  target_link_libraries(${name}_shared xrt::shared)
  file(STRINGS "${source}" uses_pthreads REGEX "<pthread.h>")
  if(WIN32 AND uses_pthreads)  # There, xrt does not bring them.
    target_link_libraries(${name} -l:libwinpthread.a)
    target_link_libraries(${name}_shared -l:libwinpthread.a)
  endif()
endforeach()
