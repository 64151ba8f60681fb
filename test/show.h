// Printing from regions, for programs whose output must equal that of a build without OpenACC.
#ifndef SHOW_H
#define SHOW_H

#include "widest.h"
#include <stdio.h>

// clang-format off
#define TYPE_NAME(e) _Generic((e), \
  _Bool: "_Bool", char: "char", signed char: "signed char", unsigned char: "unsigned char", \
  short: "short", unsigned short: "unsigned short", int: "int", unsigned: "unsigned", \
  long: "long", unsigned long: "unsigned long", \
  long long: "long long", unsigned long long: "unsigned long long", \
  float: "float", double: "double", long double: "long double", \
  float _Complex: "float complex", double _Complex: "double complex", \
  long double _Complex: "long double complex", default: "other")
// clang-format on

// Each evaluates its argument once.
#define SHOW(...) \
  printf("line %d: %s = " WIDEST_FORMAT "\n", __LINE__, #__VA_ARGS__, (WIDEST)(__VA_ARGS__))
#define SHOW_TEXT(e) printf("line %d: %s = \"%s\"\n", __LINE__, #e, (e))
#define SHOW_TYPED(e) \
  printf("line %d: %s = (%s)" WIDEST_FORMAT "\n", __LINE__, #e, TYPE_NAME(e), (WIDEST)(e))
#define SHOW_COMPLEX(e) \
  do { \
    WIDEST _Complex shown = (e); \
    printf("line %d: %s = (%s)" WIDEST_FORMAT " " WIDEST_FORMAT "i\n", __LINE__, #e, TYPE_NAME(e), \
           __real__ shown, __imag__ shown); \
  } while (0)
#define SHOW_EACH(array) \
  do { \
    printf("line %d: %s =", __LINE__, #array); \
    for (unsigned long shown = 0; shown < sizeof(array) / sizeof(array)[0]; shown++) \
      printf(" " WIDEST_FORMAT, (WIDEST)(array)[shown]); \
    printf("\n"); \
  } while (0)

#endif
