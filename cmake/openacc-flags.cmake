# FindOpenACC in CMake 3 knows no option for a compiler that calls itself Clang, and fails if it is given one for a
# language that is not enabled. So toolchain.cmake has this read as each language is enabled.
foreach(accgo_language IN LISTS accgo_languages)
  if(CMAKE_${accgo_language}_COMPILER_LOADED)
    set(OpenACC_${accgo_language}_FLAGS -fopenacc CACHE STRING "The compiler's option for OpenACC")
  endif()
endforeach()
