#include "runs.h"
#include <stdatomic.h>

static atomic_long runs[REGIONS];

// Each region of a recipe starts with a call of this.
void note_run(int region) { runs[region]++; }

long take_runs(enum region region) { return atomic_exchange(&runs[region], 0); }
