// C++'s header takes this macro back.
#include_next <complex.h>
#define complex _Complex
