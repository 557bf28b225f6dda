find_package(Catch2 3 REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC wisdom_core Catch2::Catch2WithMain)

# wisdom_test(NAME libraries…) makes the program NAME_test of tests/NAME. Tests run in the checkout's root.
function(wisdom_test name)
  file(GLOB sources CONFIGURE_DEPENDS "${name}/*.cpp")
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endfunction()

# Tests compile in half the time without optimisation.
add_compile_options(-O0)

add_executable(test_worker workers/test_worker.cpp)
target_link_libraries(test_worker PRIVATE wisdom_worker)

add_executable(fairseq_text workers/fairseq_text.cpp)
target_include_directories(fairseq_text PRIVATE ../src/text)
target_link_libraries(fairseq_text PRIVATE wisdom_text)

# scripts/fuzz builds these again, with sanitizers. Here libFuzzer's entry points are only compiled, for the linter.
file(GLOB harness_sources CONFIGURE_DEPENDS fuzz/*.cpp)
list(FILTER harness_sources EXCLUDE REGEX "/libfuzzer\\.cpp$")
add_library(fuzz_harnesses STATIC ${harness_sources})
target_link_libraries(fuzz_harnesses PUBLIC wisdom_checkpoint wisdom_record wisdom_text)
add_library(fuzz_entry_points OBJECT fuzz/libfuzzer.cpp)
target_link_libraries(fuzz_entry_points PRIVATE wisdom_core)

wisdom_test(architecture)
wisdom_test(core)
wisdom_test(stats wisdom_stats)
wisdom_test(protocol wisdom_protocol)
wisdom_test(record wisdom_record)
wisdom_test(inputs wisdom_inputs)
wisdom_test(quality wisdom_quality)
wisdom_test(compare wisdom_compare)
wisdom_test(paired wisdom_paired)
wisdom_test(capacity wisdom_capacity)
wisdom_test(runner wisdom_runner)
wisdom_test(suite wisdom_suite)
wisdom_test(report wisdom_report)
target_include_directories(report_test PRIVATE ../src/report)
wisdom_test(cli wisdom_runner)
wisdom_test(formats wisdom_runner)
wisdom_test(graph wisdom_graph wisdom_protocol)
wisdom_test(hub wisdom_hub OpenSSL::SSL Threads::Threads)
wisdom_test(text wisdom_text)
wisdom_test(checkpoint wisdom_checkpoint)
wisdom_test(properties fuzz_harnesses)
wisdom_test(engines wisdom_engines_libtorch)
# Where the processor has AVX-512 and VNNI, the run above never meets the kernels of older ones.
add_test(NAME engines_avx2 COMMAND engines_test WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(engines_avx2 PROPERTIES ENVIRONMENT ATEN_CPU_CAPABILITY=avx2)
add_test(NAME engines_without_vnni COMMAND engines_test "*int8*,*packed product*")
set_tests_properties(engines_without_vnni PROPERTIES ENVIRONMENT ONEDNN_MAX_CPU_ISA=AVX512_CORE
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

add_dependencies(paired_test test_worker)
add_dependencies(capacity_test test_worker wisdom-bench)
add_dependencies(runner_test test_worker)
add_dependencies(cli_test test_worker programs)
add_dependencies(formats_test programs)
add_dependencies(graph_test test_worker programs)
