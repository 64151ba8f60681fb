#include <math.h>

#pragma acc routine seq
double root(double x) { return sqrt(x); }
