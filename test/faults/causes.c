// Faults that one edit cures get one report. Those that need two get two.
enum { N = 16 };
static volatile double sink;
static int a[N], b[N], matrix[N][N];

static void one_missing_private(void) {
  int scratch[3];
#pragma acc data create(scratch)
#pragma acc parallel loop gang
  for (int i = 0; i < N; i++) {
    scratch[0] = i;     // FAULT race "private(scratch)"
    scratch[1] = 2 * i; // SAME
    scratch[2] = 3 * i; // SAME
    a[i] = scratch[0] + scratch[1] + scratch[2];
  }
}

static void two_missing_privates(void) {
  int first[1], second[1];
#pragma acc parallel loop create(first, second)
  for (int i = 0; i < N; i++) {
    first[0] = i;  // FAULT race "'first[0]'"
    second[0] = i; // FAULT race "'second[0]'"
    a[i] = first[0] + second[0];
  }
}

static void missing_updates(void) {
#pragma acc data copy(a)
  for (int step = 0; step < 3; step++) {
#pragma acc parallel loop
    for (int i = 0; i < N; i++)
      a[i] = 100 + step;
    sink = a[0]; // FAULT stale-host "'a[0]'"
    sink = a[1]; // SAME
    if (step == 2)
      sink = a[2]; // SAME
#pragma acc serial
    a[3] = -1;
    sink = a[3]; // FAULT stale-host "'a[3]'"
  }
}

static void one_missing_wait(void) {
#pragma acc parallel loop copyout(a, b) async(1)
  for (int i = 0; i < N; i++)
    a[i] = b[i] = i;
  sink = a[0]; // FAULT missing-wait "wait(1)"
  sink = b[0]; // SAME
  a[1] = 0;    // SAME
#pragma acc wait
}

static void one_wrong_clause(void) {
#pragma acc data create(a) copyin(b)
  {
#pragma acc serial
    b[0] = a[0] + 1; // FAULT never-written "'a[0]'"
#pragma acc serial
    b[1] = a[1] + 1; // SAME
  }
  sink = b[0]; // FAULT stale-host "left on the device"
  sink = b[1]; // SAME
}

static void every_gang_adds(void) {
  int totals[1] = {0};
#pragma acc parallel copy(totals)
  {
#pragma acc loop gang
    for (int i = 0; i < 2; i++)
      matrix[i][0] = i;
#pragma acc loop gang
    for (int i = 0; i < N; i++)
      totals[0] += i; // FAULT race "'totals[0]'"
  }
}

int main(void) {
  one_missing_private();
  two_missing_privates();
  missing_updates();
  one_missing_wait();
  one_wrong_clause();
  every_gang_adds();
}
