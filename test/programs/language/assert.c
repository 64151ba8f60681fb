// A failed assertion in a region reports as it does on the host.
// fails: i != 70
// fails: check_all
#include <assert.h>
#include <signal.h>
#include <unistd.h>

static void check_all(void) {
#pragma acc parallel loop
  for (int i = 0; i < 100; i++)
    assert(i != 70);
}

static void exit_on_abort(int number) { _exit(number == SIGABRT); }

int main(void) {
  signal(SIGABRT, exit_on_abort);
  check_all();
}
