# Defines xrt::xrt, the static library, and xrt::shared.

include(CMakeFindDependencyMacro)
find_dependency(Threads)

if(NOT TARGET xrt::xrt)
  # Symlinks are resolved first, for a package that is reached as /lib but lives in /usr/lib. If
  # that leads out of the prefix, because its lib is kept elsewhere, the path as given is right.
  get_filename_component(_xrt_prefix "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
  get_filename_component(_xrt_prefix "${_xrt_prefix}/../../../.." ABSOLUTE)
  if(NOT EXISTS "${_xrt_prefix}/include/xrt/xrt.h")
    get_filename_component(_xrt_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  endif()
  if(NOT EXISTS "${_xrt_prefix}/include/xrt/xrt.h")
    set(xrt_FOUND FALSE)
    set(xrt_NOT_FOUND_MESSAGE "xrt's headers are missing from ${_xrt_prefix}/include")
    unset(_xrt_prefix)
    return()
  endif()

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
