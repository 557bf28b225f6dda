set(untimed_flags $<$<CONFIG:Release>:-O1>)

# wisdom_precompiled(NAME libraries…) compiles precompiled.hpp with this directory's flags, for `wisdom_unity`.
function(wisdom_precompiled name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE fmt::fmt nlohmann_json::nlohmann_json ${ARGN})
  if(WISDOM_UNITY)
    target_precompile_headers(${name} PRIVATE "${PROJECT_SOURCE_DIR}/cmake/precompiled.hpp")
  endif()
endfunction()

# wisdom_unity(TARGET [PRECOMPILED]) compiles TARGET's sources as one unit, so that the templates which they share are
# instantiated and optimised once.
function(wisdom_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WISDOM_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(WISDOM_UNITY AND ARGN)
    target_precompile_headers(${target} REUSE_FROM ${ARGN})
  endif()
endfunction()

# wisdom_apart(FILES…) compiles each by itself, so that its code depends on nothing around it.
function(wisdom_apart)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# wisdom_module(NAME [NOT_PRECOMPILED | UNTIMED] libraries…) makes the library wisdom_NAME of src/NAME, less any main.cpp.
# NOT_PRECOMPILED is for a module whose flags differ from the others', or that needs little of the header.
# UNTIMED is for one in which no measured time is spent. It is optimised less, and compiles in two thirds of the time.
function(wisdom_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "NOT_PRECOMPILED;UNTIMED" "" "")
  string(REPLACE "/" "_" target "wisdom_${name}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${name}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}/include")
  target_link_libraries(${target} ${module_UNPARSED_ARGUMENTS})
  if(module_NOT_PRECOMPILED)
    wisdom_unity(${target})
  elseif(module_UNTIMED)
    target_compile_options(${target} PRIVATE ${untimed_flags})
    wisdom_unity(${target} precompiled_untimed)
  else()
    wisdom_unity(${target} precompiled)
  endif()
endfunction()

# wisdom_worker(PROGRAM MAIN MODULE) makes a program in libexec, which `programs` builds and an install copies.
function(wisdom_worker program main module)
  add_executable(${program} ${main})
  target_link_libraries(${program} PRIVATE ${module})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY libexec/wisdom-bench)
  add_dependencies(programs ${program})
  set(workers ${workers} "$<TARGET_FILE:${program}>" PARENT_SCOPE)
endfunction()

# wisdom_embed(TARGET FOLDER) lets TARGET's sources include "NAME.inc", the text of FOLDER/NAME as a string literal.
function(wisdom_embed target folder)
  file(GLOB paths CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  foreach(path IN LISTS paths)
    get_filename_component(name "${path}" NAME)
    file(READ "${path}" text)
    file(CONFIGURE OUTPUT "embedded/${name}.inc" CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  endforeach()
  target_include_directories(${target} PRIVATE "${PROJECT_BINARY_DIR}/embedded")
endfunction()
