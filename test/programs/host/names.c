// A name in a directive or region means what C's scopes say.
// also: -O0 -g
#include "check.h"

typedef double number;
static int shadowed = 1;

static void shadowed_variables(void) {
  int out[3];
#pragma acc serial copy(out)
  out[0] = shadowed;
  double shadowed = 2.5;
  {
    char shadowed[3] = {1, 2, 3};
#pragma acc serial copyin(shadowed[1:2])
    out[1] = shadowed[2];
  }
#pragma acc serial firstprivate(shadowed)
  {
    int twice = shadowed * 2, shadowed = twice + 1;
    out[2] = shadowed;
  }
  CHECK_EQ(out[0], 1);
  CHECK_EQ(out[1], 3);
  CHECK_EQ(out[2], 6);
}

static void shadowed_typedefs(void) {
  number outer = 0.5, out[2];
  {
    int number = 4, x = 3;
#pragma acc serial
    out[0] = (number)*x + outer;
  }
  {
    typedef unsigned char number;
    int big = 257;
#pragma acc serial
    {
      number small = big;
      out[1] = small;
    }
  }
  CHECK_EQ(out[0], 12.5);
  CHECK_EQ(out[1], 1);
}

static int from_parameter(int number) {
  enum { shadowed = 7 };
  int out = 0;
  for (struct { int i; } s = {0}; s.i < 2; s.i++)
#pragma acc serial copy(out)
    out += number * shadowed + s.i;
  return out;
}

static void other_scopes(void) { CHECK_EQ(from_parameter(2), 29); }

static void words_of_openacc(void) {
  int copy[4] = {1, 2, 3, 4}, gang = 2, async = 1, zero[4], readonly = 5, max = 0, acc = 3;
  int force = 1, always[1] = {0}, queues = 1, num = 2;
#pragma acc parallel loop gang num_gangs(gang) async(async) copy(copy, always) copyout(zero) copyin(readonly) reduction(max:max)
  for (int loop = 0; loop < 4; loop++) {
    zero[loop] = copy[loop] * readonly + acc + force + always[0];
    max = zero[loop] > max ? zero[loop] : max;
  }
#pragma acc wait(queues)
#pragma acc kernels loop gang(num) copyin(readonly: zero)
  for (int i = 0; i < 4; i++)
    copy[i] = zero[i] + num;
  CHECK_EQ(max, 24);
  CHECK_EQ(copy[3], 26);
}

static void unusual_identifiers(void) {
  int größe = 3, with$dollar[3];
#pragma acc parallel loop copyout(with$dollar[0:größe])
  for (int i = 0; i < größe; i++)
    with$dollar[i] = i;
  CHECK_EQ(with$dollar[2], 2);
}

int main(void) {
  shadowed_variables();
  shadowed_typedefs();
  other_scopes();
  words_of_openacc();
  unusual_identifiers();
  return check_status();
}
