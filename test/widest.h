// The widest floating type that regions can use. A GPU has no long double.
#ifndef WIDEST_H
#define WIDEST_H

#ifdef FOR_GPU
#define WIDEST double
#define WIDEST_FORMAT "%.17g"
#define WIDEST_MAX __DBL_MAX__
#else
#define WIDEST long double
#define WIDEST_FORMAT "%.21Lg"
#define WIDEST_MAX __LDBL_MAX__
#endif

#endif
