# Sets ACCGO_CC to the compiler that was installed or built with these files, or else to the one on PATH.
find_program(ACCGO_CC accgo-cc
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" "${CMAKE_CURRENT_LIST_DIR}/../bin"
  DOC "The accgo-cc compiler")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ACCGO_CC)
