/* Environment variables. Case and surrounding space do not matter, and a blank one is unset. */
#ifndef ACCGO_ENVIRONMENT_H
#define ACCGO_ENVIRONMENT_H

#include "base.h"

struct setting {
  char text[64]; /* trimmed, in lower case */
};

/* Returns false if the variable is unset. */
bool environment_word(const char *name, struct setting *setting);

/* A whole number from least to most. Any other value is an error. */
int environment_number(const char *name, int least, int most, int if_unset);

/* A number of bytes, which may end in K, M or G. Any other value is an error. */
size_t environment_size(const char *name, size_t if_unset);

#endif
