#include "copies.h"

double *Vector::raw_from_elsewhere() const { return raw(); }
