// What the recipes of recipes_test.go do.
#ifndef RUNS_H
#define RUNS_H

enum region { INIT, COPY, COMBINER, DESTROY, REGIONS };

// A private copy starts at PRIVATE_MARK, and a firstprivate one at its original plus COPY_MARK.
enum { PRIVATE_MARK = 77, COPY_MARK = 1000 };

// Returns how often a region has run since the last call.
long take_runs(enum region region);

#endif
