# The install rules of the root's CMakeLists.txt. They do what install.sh does for Bazel.

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/MODULE.bazel")
file(STRINGS "${PROJECT_SOURCE_DIR}/MODULE.bazel" VERSION REGEX "^    version = " LIMIT_COUNT 1)
string(REGEX REPLACE ".*\"(.*)\".*" "\\1" VERSION "${VERSION}")

set(POINTER_SIZE ${CMAKE_SIZEOF_VOID_P})
set(SHARED_LIBRARY ${shared_library})
set(TO_PREFIX ../..)
set(SANITIZER_FLAG "${sanitizer_flag}")
set(cflags ${compile_flags} ${sanitizer_flag})
set(libs ${system_libraries} ${sanitizer_flag})
get_filename_component(SONAME ${shared_library} NAME)
if(APPLE AND CMAKE_INSTALL_NAME_DIR)
  string(PREPEND SONAME "${CMAKE_INSTALL_NAME_DIR}/")
elseif(APPLE)
  string(PREPEND SONAME "@rpath/")
  list(APPEND libs "-Wl,-rpath,\${libdir}")
endif()
list(JOIN cflags " " CFLAGS)
list(JOIN libs " " LIBS)
foreach(name xrt.pc xrt-config.cmake xrt-config-version.cmake)
  configure_file("${templates}/${name}.in" "${generated}/${name}" @ONLY NEWLINE_STYLE UNIX)
endforeach()

xrt_glob(headers GLOB xrt/*.h xrt/*/*.h)
foreach(header IN LISTS headers)
  get_filename_component(folder "${header}" DIRECTORY)
  install(FILES "${header}" DESTINATION "include/${folder}")
endforeach()
install(TARGETS xrt_static xrt_shared xrt_cxx EXPORT xrt
  INCLUDES DESTINATION include
  ARCHIVE DESTINATION lib
  RUNTIME DESTINATION bin
  LIBRARY DESTINATION lib
    PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# A parent can export targets that link these only if these are exported too, by the package's names.
if(NOT is_top_level)
  set_target_properties(xrt_static PROPERTIES EXPORT_NAME xrt)
  set_target_properties(xrt_shared PROPERTIES EXPORT_NAME shared)
  set_target_properties(xrt_cxx PROPERTIES EXPORT_NAME cxx)
  install(EXPORT xrt NAMESPACE xrt:: DESTINATION lib/cmake/xrt FILE xrt-targets.cmake)
endif()
install(FILES "${generated}/xrt-config.cmake" "${generated}/xrt-config-version.cmake"
  DESTINATION lib/cmake/xrt)
install(FILES LICENSE DESTINATION share/doc/xrt)
install(FILES "${generated}/xrt.pc" DESTINATION lib/pkgconfig)

# The way from xrt.pc to the prefix is not ../.. if a folder on it, such as lib, is a symlink. That
# is known only now, since DESTDIR and --prefix come after the configuration.
install(CODE [[
  function(xrt_point_at_prefix root)
    get_filename_component(root "${root}/" REALPATH)
    get_filename_component(folder "${root}/lib/pkgconfig" REALPATH)
    file(RELATIVE_PATH to_prefix "${folder}" "${root}")
    string(REGEX REPLACE "/$" "" to_prefix "${to_prefix}")
    string(REPLACE " " "\\ " to_prefix "${to_prefix}")
    file(READ "${folder}/xrt.pc" text)
    string(REPLACE "{pcfiledir}/../..\n" "{pcfiledir}/${to_prefix}\n" text "${text}")
    if(NOT to_prefix STREQUAL "../..")
      file(WRITE "${folder}/xrt.pc" "${text}")
    endif()
  endfunction()
  xrt_point_at_prefix("$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
]])
