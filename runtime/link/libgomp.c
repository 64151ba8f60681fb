/* Code from gcc -fopenacc would keep its data in libgomp, while its calls of acc_ routines come here. These functions
 * replace libgomp's entry points for directives, so that such a program stops with an error. */
#include "../core/error.h"

static void refuse_libgomp_directive(void) {
  fail(NULL, acc_error_other,
       "this program mixes accgo with directives compiled by gcc -fopenacc, whose runtime is "
       "libgomp: compile all of its directives with accgo-cc");
}

#define REFUSE(name)                                                                                                   \
  __attribute__((weak, visibility("protected"))) void name(void) { refuse_libgomp_directive(); }

REFUSE(GOACC_parallel_keyed)
REFUSE(GOACC_data_start)
REFUSE(GOACC_enter_exit_data)
REFUSE(GOACC_enter_data)
REFUSE(GOACC_exit_data)
REFUSE(GOACC_update)
REFUSE(GOACC_wait)
REFUSE(GOACC_declare)
