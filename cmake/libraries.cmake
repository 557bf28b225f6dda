# Libraries that ship no CMake package.

find_path(UTF8PROC_INCLUDE_DIR utf8proc.h REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
add_library(utf8proc UNKNOWN IMPORTED)
set_target_properties(utf8proc PROPERTIES
  IMPORTED_LOCATION "${UTF8PROC_LIBRARY}"
  INTERFACE_INCLUDE_DIRECTORIES "${UTF8PROC_INCLUDE_DIR}")

find_path(PCRE2_INCLUDE_DIR pcre2.h REQUIRED)
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
add_library(pcre2 UNKNOWN IMPORTED)
set_target_properties(pcre2 PROPERTIES
  IMPORTED_LOCATION "${PCRE2_LIBRARY}"
  INTERFACE_INCLUDE_DIRECTORIES "${PCRE2_INCLUDE_DIR}")

# glibc has iconv, but where GNU libiconv is installed, as in a conda environment, its header is found first.
find_library(ICONV_LIBRARY iconv)
add_library(iconv_library INTERFACE IMPORTED)
if(ICONV_LIBRARY)
  target_link_libraries(iconv_library INTERFACE "${ICONV_LIBRARY}")
endif()

# Optional. Its own releases have no CMake package, and keep the headers in another folder than conda-forge does.
find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_cxx_api.h PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(ONNXRUNTIME_LIBRARY onnxruntime)
if(ONNXRUNTIME_INCLUDE_DIR AND ONNXRUNTIME_LIBRARY)
  add_library(onnxruntime UNKNOWN IMPORTED)
  set_target_properties(onnxruntime PROPERTIES
    IMPORTED_LOCATION "${ONNXRUNTIME_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${ONNXRUNTIME_INCLUDE_DIR}")
endif()

# libxlsxwriter comes from the system, whose other headers and libraries must not shadow those of a conda compiler.
# So the build sees copies of its files alone, and leaves the symbols that it takes from glibc to the loader.
set(XLSXWRITER_UNPACKED "" CACHE PATH "Where libxlsxwriter's Debian packages are unpacked, if they aren't installed")
set(multiarch "${XLSXWRITER_UNPACKED}/usr/lib/${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")
find_path(XLSXWRITER_INCLUDE_DIR xlsxwriter.h PATHS "${XLSXWRITER_UNPACKED}/usr/include" /usr/local/include REQUIRED)
find_library(XLSXWRITER_LIBRARY xlsxwriter PATHS "${multiarch}" /usr/lib64 /usr/local/lib REQUIRED)
set(xlsxwriter_libraries "${XLSXWRITER_LIBRARY}")
if(XLSXWRITER_UNPACKED)
  file(GLOB xlsxwriter_libraries "${multiarch}/*.so*")
endif()
set(xlsxwriter_copy "${PROJECT_BINARY_DIR}/xlsxwriter")
file(COPY "${XLSXWRITER_INCLUDE_DIR}/xlsxwriter.h" "${XLSXWRITER_INCLUDE_DIR}/xlsxwriter"
  DESTINATION "${xlsxwriter_copy}")
file(COPY ${xlsxwriter_libraries} DESTINATION "${xlsxwriter_copy}" FOLLOW_SYMLINK_CHAIN)
get_filename_component(xlsxwriter_name "${XLSXWRITER_LIBRARY}" NAME)
add_library(xlsxwriter UNKNOWN IMPORTED)
set_target_properties(xlsxwriter PROPERTIES
  IMPORTED_LOCATION "${xlsxwriter_copy}/${xlsxwriter_name}"
  INTERFACE_INCLUDE_DIRECTORIES "${xlsxwriter_copy}"
  INTERFACE_LINK_OPTIONS LINKER:--allow-shlib-undefined)
