# find_package(accgo) has accgo-cc compile the OpenACC of the targets declared after it, whichever the
# compilers are, and defines OpenACC::OpenACC_C and OpenACC::OpenACC_CXX.
include("${CMAKE_CURRENT_LIST_DIR}/find-accgo-cc.cmake")
if(NOT ACCGO_CC)
  set(accgo_FOUND FALSE)
  set(accgo_NOT_FOUND_MESSAGE "accgo-cc is not on PATH. Install it, or name it with -DACCGO_CC=FILE.")
  return()
endif()

execute_process(COMMAND "${ACCGO_CC}" --version OUTPUT_VARIABLE accgo_banner)
string(REGEX MATCH "OpenACC ([0-9]+)" accgo_banner "${accgo_banner}")
set(accgo_version "${CMAKE_MATCH_1}")

foreach(accgo_language IN ITEMS C CXX)
  set(accgo_compiler CMAKE_${accgo_language}_COMPILER)
  if(NOT "${${accgo_compiler}};${${accgo_compiler}_LAUNCHER}" MATCHES "accgo-c(c|\\+\\+)(;|$)")
    list(PREPEND ${accgo_compiler}_LAUNCHER "${ACCGO_CC}")
  endif()
  # FindOpenACC tries this on the real compiler. Unlike -fopenacc, every compiler takes it, and it links no libgomp.
  if(${accgo_compiler}_LOADED)
    set(OpenACC_${accgo_language}_FLAGS "-D_OPENACC=${accgo_version}")
  endif()
endforeach()

include(CMakeFindDependencyMacro)
find_dependency(OpenACC)
