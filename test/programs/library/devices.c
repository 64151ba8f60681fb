// Choosing, starting and stopping devices, by routine and by directive.
// devices: sim
#include "transfers.h"

static int runs_on_sim(void) {
  int answer;
#pragma acc serial copyout(answer)
  answer = acc_on_device(acc_device_sim);
  return answer;
}

static void counts_and_properties(void) {
  CHECK_EQ(acc_get_num_devices(acc_device_sim), 2);
  CHECK_EQ(acc_get_num_devices(acc_device_host), 1);
  CHECK(acc_get_num_devices(acc_device_not_host) >= 2);
  CHECK(acc_get_property_string(0, acc_device_sim, acc_property_name));
  CHECK(acc_get_property_string(99, acc_device_current, acc_property_vendor));
  CHECK(!acc_get_property_string(2, acc_device_sim, acc_property_name));
  CHECK(!acc_get_property_string(0, acc_device_sim, acc_property_memory));
  CHECK(acc_get_property(0, acc_device_sim, acc_property_memory) > 0);
  CHECK(!acc_get_property(0, acc_device_sim, acc_property_shared_memory_support));
  CHECK(acc_get_property(0, acc_device_multicore, acc_property_shared_memory_support));
}

static void switching_types(void) {
  int no = 0;
#pragma acc set device_type(multicore)
  CHECK(acc_get_device_type() == acc_device_multicore && !runs_on_sim());
#pragma acc set device_type(sim) if(no)
  CHECK_EQ(acc_get_device_type(), acc_device_multicore);
#pragma acc init device_type(sim)
  CHECK(acc_get_device_type() == acc_device_sim && runs_on_sim());
  acc_set_device_type(acc_device_host);
  CHECK(!runs_on_sim() && PRESENT(no));
  acc_init(acc_device_sim);
  CHECK(runs_on_sim() && !PRESENT(no));
}

static void each_device_has_its_memory(void) {
  int x = 0;
  for (int number = 0; number < 2; number++) {
#pragma acc set device_num(number)
    CHECK_EQ(acc_get_device_num(acc_device_sim), number);
    CHECK(!PRESENT(x));
#pragma acc enter data create(x)
#pragma acc serial present(x) async(1)
    x = 10 + number;
  }
#pragma acc wait(devnum: 0: 1)
#pragma acc wait(1)
  CHECK_EQ(ON_DEVICE(x), 11);
  acc_set_device_num(0, acc_device_sim);
  CHECK_EQ(ON_DEVICE(x), 10);
  acc_memcpy_d2d(&x, &x, sizeof x, 0, 1);
  CHECK(ON_DEVICE(x) == 11 && x == 0);
#pragma acc serial present(x)
  x = 12;
  acc_memcpy_d2d_async(&x, &x, sizeof x, 1, 0, 3);
  acc_wait(3);
  acc_delete(&x, sizeof x);
#pragma acc init device_type(sim) device_num(1)
#pragma acc exit data copyout(x)
  CHECK_EQ(x, 12);
  acc_init_device(0, acc_device_sim);
}

static void region_ends_on_the_device_where_it_began(void) {
  int x = 1;
#pragma acc data copy(x)
  {
#pragma acc serial
    x++;
#pragma acc set device_type(sim) device_num(1)
  }
  CHECK_EQ(x, 2);
#pragma acc set device_num(0)
  CHECK(!PRESENT(x));
}

static void shutdown_ends_data_lifetimes(void) {
  int x = 1, no = 0;
#pragma acc enter data copyin(x)
#pragma acc shutdown if(no)
#pragma acc shutdown device_type(sim) device_num(1)
  acc_shutdown_device(1, acc_device_sim);
  CHECK(PRESENT(x) && !no);
#pragma acc shutdown
#pragma acc init
  CHECK(!PRESENT(x) && runs_on_sim());
  acc_copyin(&x, sizeof x);
  acc_shutdown(acc_device_sim);
  acc_init(acc_device_sim);
  CHECK(!PRESENT(x) && runs_on_sim());
}

int main(void) {
  counts_and_properties();
  switching_types();
  each_device_has_its_memory();
  region_ends_on_the_device_where_it_began();
  shutdown_ends_data_lifetimes();
  return check_status();
}
