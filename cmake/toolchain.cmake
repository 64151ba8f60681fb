# Makes accgo-cc the C compiler: cmake --toolchain THIS_FILE
include("${CMAKE_CURRENT_LIST_DIR}/find-accgo-cc.cmake")
if(NOT ACCGO_CC)
  message(FATAL_ERROR "accgo-cc is not on PATH. Install it, or name it with -DACCGO_CC=FILE.")
endif()
set(CMAKE_C_COMPILER "${ACCGO_CC}")

# FindOpenACC in CMake 3 knows no option for a compiler that calls itself Clang.
set(OpenACC_C_FLAGS -fopenacc CACHE STRING "The C compiler's option for OpenACC")

# Link-time optimisation needs an archiver that reads clang's bitcode, and CMake looks beside accgo-cc.
foreach(accgo_tool IN ITEMS AR RANLIB)
  if(NOT CMAKE_C_COMPILER_${accgo_tool})
    string(TOLOWER ${accgo_tool} accgo_name)
    execute_process(COMMAND "${ACCGO_CC}" -print-prog-name=llvm-${accgo_name}
      OUTPUT_VARIABLE accgo_path OUTPUT_STRIP_TRAILING_WHITESPACE)
    find_program(CMAKE_C_COMPILER_${accgo_tool} NAMES "${accgo_path}" ${accgo_name})
  endif()
endforeach()
