find_package(Catch2 3 REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC wisdom_core Catch2::Catch2WithMain)

# wisdom_test(NAME libraries…) makes the program NAME_test of tests/NAME. Tests run in the checkout's root.
function(wisdom_test name)
  file(GLOB sources CONFIGURE_DEPENDS "${name}/*.cpp")
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endfunction()

# Tests compile in half the time without optimisation.
add_compile_options(-O0)

wisdom_test(core)
wisdom_test(hub wisdom_hub OpenSSL::SSL Threads::Threads)
wisdom_test(text wisdom_text)
wisdom_test(checkpoint wisdom_checkpoint)
wisdom_test(engines wisdom_engines_libtorch)
