// The generator of <openacc_curand.h>, its jumps and its distributions.
// flags: -Wacc-host-only
#include "check.h"
#include <openacc_curand.h>
#include <string.h>

enum { STREAMS = 64, DRAWS = 64, KINDS = 8 };

static int same_state(curandState_t a, curandState_t b) {
  return a.d == b.d && memcmp(a.v, b.v, sizeof a.v) == 0;
}

// The generator as its paper has it, from the paper's own state.
static void published_generator(void) {
  unsigned x = 123456789, y = 362436069, z = 521288629, w = 88675123, v = 5783321, d = 6615241;
  curandState state = {.d = d, .v = {x, y, z, w, v}};
  for (int i = 0; i < 100; i++) {
    unsigned t = x ^ (x >> 2);
    x = y, y = z, z = w, w = v, v = (v ^ (v << 4)) ^ (t ^ (t << 1));
    CHECK_EQ(curand(&state), (d += 362437) + v);
  }
}

// Short jumps are checked against draws, and each longer one against two of half its length.
static void jumps(void) {
  curandState_t walked, jumped;
  curand_init(7, 0, 0, &walked);
  for (int offset = 0; offset < 1100; offset++, curand(&walked)) {
    curand_init(7, 0, offset, &jumped);
    CHECK(same_state(walked, jumped));
  }
  for (int power = 0; power < 63; power++) {
    curand_init(7, 0, 1ULL << power, &walked);
    skipahead(1ULL << power, &walked);
    curand_init(7, 0, 2ULL << power, &jumped);
    CHECK(same_state(walked, jumped));
    curand_init(7, 1ULL << power, 0, &walked);
    skipahead_sequence(1ULL << power, &walked);
    curand_init(7, 2ULL << power, 0, &jumped);
    CHECK(same_state(walked, jumped));
  }
  curand_init(7, 0, 0, &walked);
  for (int i = 0; i < 16; i++)
    skipahead(1ULL << 63, &walked);
  curand_init(7, 1, 0, &jumped);
  CHECK(same_state(walked, jumped));
}

static void devices_agree_with_the_host(void) {
  curandStateXORWOW_t states[STREAMS];
  float narrow[STREAMS];
  double wide[STREAMS];
#pragma acc parallel loop copyout(states, narrow, wide)
  for (int i = 0; i < STREAMS; i++) {
    curand_init(2024, i, 300 * i, &states[i]);
    narrow[i] = curand_uniform(&states[i]);
    wide[i] = curand_uniform_double(&states[i]);
  }
  for (int i = 0; i < STREAMS; i++) {
    curandState_t own;
    curand_init(2024, i, 300 * i, &own);
    CHECK_EQ(narrow[i], curand_uniform(&own));
    CHECK_EQ(wide[i], curand_uniform_double(&own));
    CHECK(same_state(states[i], own));
  }
}

// Each kind of draw is scaled to mean 0 and variance 1. The bounds are at least four standard
// errors.
static void distributions(void) {
  double sums[KINDS] = {0}, squares[KINDS] = {0};
#pragma acc parallel loop reduction(+ : sums, squares)
  for (int i = 0; i < STREAMS; i++) {
    curandState_t state;
    curand_init(i, 0, 0, &state);
#pragma acc loop seq
    for (int k = 0; k < DRAWS; k++) {
      float2 pair = curand_normal2(&state);
      double2 wide_pair = curand_normal2_double(&state);
      double draws[KINDS] = {(curand_uniform(&state) - 0.5) * sqrt(12),
                             (curand_uniform_double(&state) - 0.5) * sqrt(12),
                             curand_normal(&state),
                             curand_normal_double(&state),
                             (pair.x + pair.y) / sqrt(2),
                             (wide_pair.x - wide_pair.y) / sqrt(2),
                             (log(curand_log_normal(&state, 1, 2)) - 1) / 2,
                             (log(curand_log_normal_double(&state, -3, 0.5)) + 3) * 2};
      for (int kind = 0; kind < KINDS; kind++)
        sums[kind] += draws[kind], squares[kind] += draws[kind] * draws[kind];
    }
  }
  CHECK_EACH(kind, KINDS, fabs(sums[kind] / (STREAMS * DRAWS)) < 0.07, 1);
  CHECK_EACH(kind, KINDS, fabs(squares[kind] / (STREAMS * DRAWS) - 1) < 0.1, 1);
}

int main(void) {
  published_generator();
  jumps();
  devices_agree_with_the_host();
  distributions();
  return check_status();
}
