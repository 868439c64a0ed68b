# Defines xrt::xrt, the static library, and xrt::shared.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

if(NOT TARGET xrt::xrt)
  get_filename_component(_xrt_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(xrt::xrt STATIC IMPORTED)
  add_library(xrt::shared SHARED IMPORTED)
  set_target_properties(xrt::xrt PROPERTIES IMPORTED_LOCATION "${_xrt_prefix}/lib/libxrt.a")
  set_target_properties(xrt::shared PROPERTIES
    IMPORTED_LOCATION "${_xrt_prefix}/lib/libxrt.so.0"
    IMPORTED_SONAME libxrt.so.0)
  set_target_properties(xrt::xrt xrt::shared PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_xrt_prefix}/include"
    INTERFACE_LINK_LIBRARIES Threads::Threads)
  unset(_xrt_prefix)
endif()
