# Makes accgo the compiler of C, C++ and Fortran: cmake --toolchain THIS_FILE
include("${CMAKE_CURRENT_LIST_DIR}/find-accgo-cc.cmake")
if(NOT ACCGO_CC)
  message(FATAL_ERROR "accgo-cc is not on PATH. Install it, or name it with -DACCGO_CC=FILE.")
endif()
set(CMAKE_C_COMPILER "${ACCGO_CC}")
set(accgo_languages C)

# The user may name another C++ compiler. `go install` makes no accgo-c++.
get_filename_component(accgo_folder "${ACCGO_CC}" DIRECTORY)
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND EXISTS "${accgo_folder}/accgo-c++")
  set(CMAKE_CXX_COMPILER "${accgo_folder}/accgo-c++")
endif()
if("${CMAKE_CXX_COMPILER};$ENV{CXX}" MATCHES "accgo-c\\+\\+")
  list(APPEND accgo_languages CXX)
endif()

if(NOT CMAKE_Fortran_COMPILER AND NOT DEFINED ENV{FC} AND EXISTS "${accgo_folder}/accgo-fc")
  set(CMAKE_Fortran_COMPILER "${accgo_folder}/accgo-fc")
endif()
if("${CMAKE_Fortran_COMPILER};$ENV{FC}" MATCHES "accgo-fc")
  list(APPEND accgo_languages Fortran)
endif()

foreach(accgo_language IN LISTS accgo_languages)
  if(NOT CMAKE_USER_MAKE_RULES_OVERRIDE_${accgo_language})
    set(CMAKE_USER_MAKE_RULES_OVERRIDE_${accgo_language} "${CMAKE_CURRENT_LIST_DIR}/openacc-flags.cmake")
  endif()

  # Link-time optimisation needs an archiver that reads clang's bitcode, and CMake looks beside accgo-cc.
  foreach(accgo_tool IN ITEMS AR RANLIB)
    set(accgo_variable CMAKE_${accgo_language}_COMPILER_${accgo_tool})
    if(NOT ${accgo_variable})
      string(TOLOWER ${accgo_tool} accgo_name)
      execute_process(COMMAND "${ACCGO_CC}" -print-prog-name=llvm-${accgo_name}
        OUTPUT_VARIABLE accgo_path OUTPUT_STRIP_TRAILING_WHITESPACE)
      find_program(${accgo_variable} NAMES "${accgo_path}" ${accgo_name})
    endif()
  endforeach()
endforeach()
