// A simple loop that has run without fault is then checked all at once. These go wrong only later.
enum { N = 64, ROUNDS = 4 };
static double a[2 * N], b[2 * N];

static void overlap_grows(void) {
#pragma acc data copy(a)
  for (int shift = N + 2; shift >= N - 1; shift--) {
#pragma acc parallel loop
    for (int i = 0; i < N - 2; i++)
      a[i + shift] = a[i + 2]; // FAULT race "'a[63]'"
  }
}

static void bound_grows(void) {
#pragma acc data copy(a[0:N])
  for (int n = N - 2; n <= N + 1; n++) {
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      a[i] = n; // FAULT out-of-section "'a[64]'" <start>=0 <length>=N+1
  }
}

static void host_steps_in(void) {
#pragma acc data copy(a, b)
  for (int round = 0; round < ROUNDS; round++) {
    if (round == ROUNDS - 1)
      a[30] = -1; // NOTE "written on the host"
#pragma acc parallel loop
    for (int i = N - 1; i >= 0; i--)
      b[i] = a[2 * i]; // FAULT stale-device "'a[30]'"
  }
}

static void rows_meet(void) {
#pragma acc data copy(a)
  for (int width = N / 2 + 2; width >= N / 2 - 1; width--) {
#pragma acc parallel loop
    for (int row = 0; row < 3; row++) {
#pragma acc loop
      for (int i = 0; i < N / 2; i++)
        a[row * width + i] = row; // FAULT race "'a[31]'"
    }
  }
}

static void queue_changes(void) {
#pragma acc data create(a)
  {
    for (int round = 0; round < ROUNDS; round++) {
#pragma acc parallel loop async(round / (ROUNDS - 1))
      for (int i = 0; i < N; i++)
        a[i] = round; // FAULT missing-wait "queue 0" "acc wait(0)' before"
    }
#pragma acc wait
  }
}

int main(void) {
  overlap_grows();
  bound_grows();
  host_steps_in();
  rows_meet();
  queue_changes();
}
