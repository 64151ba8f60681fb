// A directive in a system header must not be missed.
#pragma clang system_header

static inline int count_gangs_in_header(void) {
  int gangs = 0;
#pragma acc parallel num_gangs(3) reduction(+:gangs)
  gangs++;
  return gangs;
}
