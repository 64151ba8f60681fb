# find_package(accgo) has accgo-cc compile the OpenACC of the targets declared after it, whichever the
# C compiler is, and defines OpenACC::OpenACC_C.
include("${CMAKE_CURRENT_LIST_DIR}/find-accgo-cc.cmake")
if(NOT ACCGO_CC)
  set(accgo_FOUND FALSE)
  set(accgo_NOT_FOUND_MESSAGE "accgo-cc is not on PATH. Install it, or name it with -DACCGO_CC=FILE.")
  return()
endif()

if(NOT "${CMAKE_C_COMPILER};${CMAKE_C_COMPILER_LAUNCHER}" MATCHES "accgo-cc(;|$)")
  list(PREPEND CMAKE_C_COMPILER_LAUNCHER "${ACCGO_CC}")
endif()

# FindOpenACC tries this on the real compiler. Unlike -fopenacc, every compiler takes it, and it links no libgomp.
execute_process(COMMAND "${ACCGO_CC}" --version OUTPUT_VARIABLE accgo_banner)
string(REGEX MATCH "OpenACC ([0-9]+)" accgo_banner "${accgo_banner}")
set(OpenACC_C_FLAGS "-D_OPENACC=${CMAKE_MATCH_1}")

include(CMakeFindDependencyMacro)
find_dependency(OpenACC)
