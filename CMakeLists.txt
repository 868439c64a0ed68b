# Builds the library, and no tests, with a C compiler alone. The project's own build is Bazel.
#
# add_subdirectory() and FetchContent give xrt::xrt, which is static, xrt::shared and xrt::cxx.
# `cmake --install` gives the same package as //:install. See docs/depending.md.

cmake_minimum_required(VERSION 3.16...3.25)

# No VERSION here: it would become CMAKE_PROJECT_VERSION in a parent that has none.
project(xrt LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)

# A parent may set these as plain variables.
option(XRT_PORTABLE "Use xrt's portable back end, even on a system that has its own" OFF)
option(XRT_INSTALL "Build both of xrt's libraries by default, and install xrt" ${is_top_level})
if(NOT DEFINED XRT_SANITIZE)
  set(XRT_SANITIZE none CACHE STRING "Instrument xrt and all that links it: none, address or thread")
endif()
if(NOT XRT_SANITIZE MATCHES "^(none|address|thread)$")
  message(FATAL_ERROR "XRT_SANITIZE is '${XRT_SANITIZE}', not none, address or thread.")
endif()

if(MSVC OR CMAKE_C_SIMULATE_ID STREQUAL "MSVC")
  message(FATAL_ERROR "xrt needs gcc or clang, and on Windows one that targets mingw-w64. "
    "It cannot be built by ${CMAKE_C_COMPILER}, which is or imitates MSVC.")
endif()
if(CMAKE_C_PLATFORM_ID STREQUAL "MinGW" AND NOT WIN32)
  message(FATAL_ERROR "The compiler is for Windows. Start afresh with -DCMAKE_SYSTEM_NAME=Windows.")
elseif(CMAKE_C_PLATFORM_ID STREQUAL "Darwin" AND NOT APPLE)
  message(FATAL_ERROR "The compiler is for macOS. Start afresh with -DCMAKE_SYSTEM_NAME=Darwin.")
endif()

set(generated "${PROJECT_BINARY_DIR}/generated")
set(templates "${PROJECT_SOURCE_DIR}/tools/install")

# ---- Sources. Each back end's file selects itself: see xrt/platform/internal/back_end.h.

# Sets `result` to the library's files that match, by their paths from the root. `how` is GLOB or
# GLOB_RECURSE.
function(xrt_glob result how)
  string(REGEX REPLACE "[][*?]" "[\\0]" root "${PROJECT_SOURCE_DIR}")
  list(TRANSFORM ARGN PREPEND "${root}/" OUTPUT_VARIABLE patterns)
  file(${how} files RELATIVE "${PROJECT_SOURCE_DIR}" CONFIGURE_DEPENDS ${patterns})
  list(FILTER files EXCLUDE REGEX "^xrt/(bench|testing|verify)/|/\\.")
  set(${result} "${files}" PARENT_SCOPE)
endfunction()

xrt_glob(sources GLOB_RECURSE xrt/*.c xrt/*.S)

# An archive knows its members by base name, and several layers have a cancel.c. So each source is
# compiled through a one-line file that is named after its path, as in wait.internal.lock.c.
set(members "")
foreach(source IN LISTS sources)
  string(REGEX REPLACE "^xrt/" "" name "${source}")
  string(REPLACE "/" "." name "${name}")
  set(member "${generated}/${name}")
  file(GENERATE OUTPUT "${member}" CONTENT "#include \"${source}\"\n")
  list(APPEND members "${member}")
  # The C compiler assembles too. CMake's ASM language would be a second toolchain, which need not
  # have the first one's target or flags.
  if(source MATCHES "\\.S$")
    set_source_files_properties("${member}" PROPERTIES
      LANGUAGE C COMPILE_OPTIONS -xassembler-with-cpp)
  endif()
endforeach()

# ---- Flags. A variable that is set here does not reach a parent.

# Sets the cache entry `result` to whether a shared library builds with `flag`, and without a
# complaint about it.
function(xrt_probe result flag)
  if(DEFINED ${result})
    return()
  endif()
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  set(compile_flag "")
  if(NOT flag MATCHES "^-Wl,")
    set(compile_flag "${flag}")
  endif()
  file(WRITE "${generated}/probe/probe.c" "int xrtProbe(void);\nint xrtProbe(void) { return 0; }\n")
  try_compile(${result} "${generated}/probe" "${generated}/probe/probe.c"
    COMPILE_DEFINITIONS -fPIC -Werror ${compile_flag}
    LINK_OPTIONS -shared "${flag}")
endfunction()

# These two go in front, so that the user's own flags override them.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(PREPEND CMAKE_C_FLAGS "-O2 -DNDEBUG ")
endif()
# Nobody knows which programs an installed library will join: see COPTS in tools/defs.bzl.
if(is_top_level AND CMAKE_C_PLATFORM_ID STREQUAL "Linux" AND NOT XRT_PORTABLE)
  xrt_probe(XRT_HAS_IBT -fcf-protection=full)
  if(XRT_HAS_IBT)
    string(PREPEND CMAKE_C_FLAGS "-fcf-protection=full ")
  else()
    xrt_probe(XRT_HAS_BTI -mbranch-protection=standard)
    if(XRT_HAS_BTI)
      string(PREPEND CMAKE_C_FLAGS "-mbranch-protection=standard ")
    endif()
  endif()
endif()

# What every program that uses xrt compiles and links with.
set(sanitizer_flag "")
if(NOT XRT_SANITIZE STREQUAL "none")
  set(sanitizer_flag -fsanitize=${XRT_SANITIZE})
  string(PREPEND CMAKE_C_FLAGS "-g1 -fno-omit-frame-pointer ")  # For the reports.
endif()
set(compile_flags "")
set(system_libraries "")
if(WIN32)
  set(system_libraries -lws2_32 -lsynchronization -lntdll)
elseif(NOT APPLE)
  set(compile_flags -pthread)
  set(system_libraries -pthread)
endif()

# ---- Targets.

# The package's files name the libraries.
foreach(configuration IN LISTS CMAKE_BUILD_TYPE CMAKE_CONFIGURATION_TYPES)
  string(TOUPPER "${configuration}" configuration)
  set(CMAKE_${configuration}_POSTFIX "")
endforeach()

add_library(xrt_objects OBJECT ${members})
set_target_properties(xrt_objects PROPERTIES
  C_STANDARD 11 C_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
target_include_directories(xrt_objects BEFORE PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(xrt_objects PRIVATE -std=c11 ${compile_flags} ${sanitizer_flag})
if(XRT_PORTABLE)
  target_compile_definitions(xrt_objects PRIVATE XRT_PORTABLE)
endif()
if(NOT is_top_level)  # A parent's warnings and linters are for its own code.
  target_compile_options(xrt_objects PRIVATE -w)
  set_target_properties(xrt_objects PROPERTIES
    C_CLANG_TIDY "" C_CPPCHECK "" C_CPPLINT "" C_INCLUDE_WHAT_YOU_USE "")
endif()

add_library(xrt_static STATIC $<TARGET_OBJECTS:xrt_objects>)
add_library(xrt_shared SHARED $<TARGET_OBJECTS:xrt_objects>)
add_library(xrt::xrt ALIAS xrt_static)
add_library(xrt::shared ALIAS xrt_shared)
foreach(library xrt_static xrt_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME xrt LINKER_LANGUAGE C)
  target_include_directories(${library} SYSTEM INTERFACE "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
  target_compile_options(${library} INTERFACE ${sanitizer_flag})
  target_link_options(${library} PUBLIC ${sanitizer_flag})
  target_link_libraries(${library} PUBLIC ${system_libraries})
endforeach()
add_library(xrt_cxx INTERFACE)
add_library(xrt::cxx ALIAS xrt_cxx)
target_link_libraries(xrt_cxx INTERFACE xrt_static)
target_compile_features(xrt_cxx INTERFACE cxx_std_17)
if(NOT XRT_INSTALL)  # Then only what the parent links is built.
  set_target_properties(xrt_objects xrt_static xrt_shared PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# Links the shared library with `flag`, unless the linker refuses it.
function(xrt_link_if_possible name flag)
  xrt_probe(XRT_HAS_${name} "${flag}")
  if(XRT_HAS_${name})
    target_link_options(xrt_shared PRIVATE "${flag}")
  endif()
endfunction()

# The number never has to change: a program linked against one release works with every later one.
set_target_properties(xrt_shared PROPERTIES SOVERSION 0)
if(APPLE)
  set(shared_library lib/libxrt.0.dylib)
  set_target_properties(xrt_shared PROPERTIES MACOSX_RPATH ON)
  # On another system, CMake knows neither that macOS has @rpath nor how to change an install name.
  if(XRT_INSTALL AND NOT CMAKE_HOST_APPLE)
    set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
    set_target_properties(xrt_shared PROPERTIES BUILD_WITH_INSTALL_NAME_DIR ON)
  endif()
  xrt_link_if_possible(EXPORTED_SYMBOL "-Wl,-exported_symbol,_xrt[A-Z]*")
else()
  xrt_link_if_possible(VERSION_SCRIPT "-Wl,--version-script=${templates}/exports.map")
  set_target_properties(xrt_shared PROPERTIES LINK_DEPENDS "${templates}/exports.map")
  if(WIN32)
    set(shared_library bin/libxrt-0.dll)
    set_target_properties(xrt_shared PROPERTIES RUNTIME_OUTPUT_NAME xrt-0 DLL_NAME_WITH_SOVERSION OFF)
    target_link_options(xrt_shared PRIVATE -static)  # So it needs no DLL of the compiler's.
  else()
    set(shared_library lib/libxrt.so.0)
    target_compile_options(xrt_objects PRIVATE -fno-semantic-interposition)
    xrt_link_if_possible(SYMBOLIC_FUNCTIONS -Wl,-Bsymbolic-functions)
    xrt_link_if_possible(NODELETE -Wl,-z,nodelete)  # Its threads may outlast a dlclose().
  endif()
endif()
if(NOT WIN32)
  target_compile_options(xrt_objects PRIVATE -fvisibility=default)
endif()

if(XRT_INSTALL)
  include("${templates}/install.cmake")
endif()
