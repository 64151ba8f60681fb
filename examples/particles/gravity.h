#ifndef GRAVITY_H
#define GRAVITY_H

#include "vector.h"

/* The acceleration at one point that is due to a mass at another. */
#pragma acc routine seq
struct vector pull(struct vector at, struct vector source, double mass);

#endif
