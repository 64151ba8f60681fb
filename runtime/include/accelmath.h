/* Programs written for nvc include this to call math functions in regions. */
#include <math.h>
