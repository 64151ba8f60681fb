// Values that only the running program can check stop it on every device.
// needs: fork
#include "stops.h"

static int values[10];

static void negative_gangs(void) {
  int gangs = -1;
  WILL_SAY("num_gangs"), WILL_NAME_NEXT_LINE();
#pragma acc parallel num_gangs(gangs)
  values[0] = gangs;
}

static void negative_private_length(void) {
  int *p = values, length = -1;
  WILL_SAY("p[0:length]"), WILL_NAME_NEXT_LINE();
#pragma acc serial private(p[0:length])
  p[0] = length;
}

static void invalid_queue(void) {
  int queue = -77;
  WILL_SAY("%d", queue), WILL_REPORT(acc_error_invalid_async), WILL_NAME_NEXT_LINE();
#pragma acc serial async(queue)
  values[0] = 0;
}

static void invalid_wait(void) {
  int queue = -77;
  WILL_SAY("%d", queue), WILL_REPORT(acc_error_invalid_async), WILL_NAME_NEXT_LINE();
#pragma acc wait(queue)
}

static void no_such_device(void) {
  WILL_REPORT(acc_error_device_unavailable), WILL_NAME_NEXT_LINE();
#pragma acc set device_num(99)
}

static void no_such_device_to_wait_for(void) {
  WILL_REPORT(acc_error_device_unavailable), WILL_NAME_NEXT_LINE();
#pragma acc wait(devnum: 99: 1)
}

int main(void) {
  CHECK_STOPS(negative_gangs);
  CHECK_STOPS(negative_private_length);
  CHECK_STOPS(invalid_queue);
  CHECK_STOPS(invalid_wait);
  CHECK_STOPS(no_such_device);
  CHECK_STOPS(no_such_device_to_wait_for);
  return check_status();
}
