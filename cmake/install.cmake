# What `cmake --install` and CPack lay out. The tree can be moved, and needs nothing of the machine but glibc.

set(private libexec/wisdom-bench)
set(manual share/doc/wisdom-bench)

# As files, since for an installed target CMake pads the built program's search path with empty entries, and the
# loader takes those for the current directory.
install(PROGRAMS "$<TARGET_FILE:wisdom-bench>" DESTINATION bin)
install(PROGRAMS ${workers} DESTINATION ${private})
install(DIRECTORY src/engines/python DESTINATION ${private} PATTERN __pycache__ EXCLUDE)

# The program writes its own completions, from its table of flags.
set(completions "${PROJECT_BINARY_DIR}/completions")
add_custom_command(TARGET wisdom-bench POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${completions}"
  COMMAND wisdom-bench completions bash > "${completions}/wisdom-bench"
  COMMAND wisdom-bench completions zsh > "${completions}/_wisdom-bench"
  VERBATIM)
install(FILES "${completions}/wisdom-bench" DESTINATION share/bash-completion/completions)
install(FILES "${completions}/_wisdom-bench" DESTINATION share/zsh/site-functions)

# Side by side as in the checkout, so that the links between them hold.
install(FILES README.md CONTRIBUTING.md LICENSE DESTINATION ${manual})
install(DIRECTORY configs docs schemas DESTINATION ${manual} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY results/example DESTINATION ${manual}/results)

install(CODE "
  cmake_policy(VERSION 3.25)
  include([[${CMAKE_CURRENT_LIST_DIR}/carry.cmake]])
  include([[${CMAKE_CURRENT_LIST_DIR}/notices.cmake]])
  carry_libraries(carried [[$<TARGET_FILE:wisdom-bench>]] [[${workers}]] ${private})
  write_notices(\"\${carried}\" ${manual} [[${XLSXWRITER_UNPACKED}]])")

set(CPACK_GENERATOR TZST)
set(CPACK_PACKAGE_FILE_NAME "wisdom-bench-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_THREADS 0)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
