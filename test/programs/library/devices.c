// Choosing, starting and stopping devices, by routine and by directive.
// devices: sim nvidia
// needs: two-gpus
#include "transfers.h"

#ifdef FOR_GPU
#define DEVICE acc_device_nvidia
#define DEVICE_NAME nvidia
#else
#define DEVICE acc_device_sim
#define DEVICE_NAME sim
#endif

static int runs_on_device(void) {
  int answer;
#pragma acc serial copyout(answer)
  answer = acc_on_device(DEVICE);
  return answer;
}

static void counts_and_properties(void) {
  CHECK_EQ(acc_get_num_devices(DEVICE), 2);
  CHECK_EQ(acc_get_num_devices(acc_device_host), 1);
  CHECK(acc_get_num_devices(acc_device_not_host) >= 2);
  CHECK(acc_get_property_string(0, DEVICE, acc_property_name));
  CHECK(acc_get_property_string(99, acc_device_current, acc_property_vendor));
  CHECK(!acc_get_property_string(2, DEVICE, acc_property_name));
  CHECK(!acc_get_property_string(0, DEVICE, acc_property_memory));
  CHECK(acc_get_property(0, DEVICE, acc_property_memory) > 0);
  CHECK(!acc_get_property(0, DEVICE, acc_property_shared_memory_support));
  CHECK(acc_get_property(0, acc_device_multicore, acc_property_shared_memory_support));
}

static void switching_types(void) {
  int no = 0;
#pragma acc set device_type(multicore)
  CHECK(acc_get_device_type() == acc_device_multicore && !runs_on_device());
  ACC(set device_type(DEVICE_NAME) if (no))
  CHECK_EQ(acc_get_device_type(), acc_device_multicore);
  ACC(init device_type(DEVICE_NAME))
  CHECK(acc_get_device_type() == DEVICE && runs_on_device());
  acc_set_device_type(acc_device_host);
  CHECK(!runs_on_device() && PRESENT(no));
  acc_init(DEVICE);
  CHECK(runs_on_device() && !PRESENT(no));
}

static void each_device_has_its_memory(void) {
  int x = 0;
  for (int number = 0; number < 2; number++) {
#pragma acc set device_num(number)
    CHECK_EQ(acc_get_device_num(DEVICE), number);
    CHECK(!PRESENT(x));
#pragma acc enter data create(x)
#pragma acc serial present(x) async(1)
    x = 10 + number;
  }
#pragma acc wait(devnum: 0: 1)
#pragma acc wait(1)
  CHECK_EQ(ON_DEVICE(x), 11);
  acc_set_device_num(0, DEVICE);
  CHECK_EQ(ON_DEVICE(x), 10);
  acc_memcpy_d2d(&x, &x, sizeof x, 0, 1);
  CHECK(ON_DEVICE(x) == 11 && x == 0);
#pragma acc serial present(x)
  x = 12;
  acc_memcpy_d2d_async(&x, &x, sizeof x, 1, 0, 3);
  acc_wait(3);
  acc_delete(&x, sizeof x);
  ACC(init device_type(DEVICE_NAME) device_num(1))
#pragma acc exit data copyout(x)
  CHECK_EQ(x, 12);
  acc_init_device(0, DEVICE);
}

static void region_ends_on_the_device_where_it_began(void) {
  int x = 1;
#pragma acc data copy(x)
  {
#pragma acc serial
    x++;
    ACC(set device_type(DEVICE_NAME) device_num(1))
  }
  CHECK_EQ(x, 2);
#pragma acc set device_num(0)
  CHECK(!PRESENT(x));
}

static void shutdown_ends_data_lifetimes(void) {
  int x = 1, no = 0;
#pragma acc enter data copyin(x)
#pragma acc shutdown if(no)
  ACC(shutdown device_type(DEVICE_NAME) device_num(1))
  acc_shutdown_device(1, DEVICE);
  CHECK(PRESENT(x) && !no);
#pragma acc shutdown
#pragma acc init
  CHECK(!PRESENT(x) && runs_on_device());
  acc_copyin(&x, sizeof x);
  acc_shutdown(DEVICE);
  acc_init(DEVICE);
  CHECK(!PRESENT(x) && runs_on_device());
}

int main(void) {
  counts_and_properties();
  switching_types();
  each_device_has_its_memory();
  region_ends_on_the_device_where_it_began();
  shutdown_ends_data_lifetimes();
  return check_status();
}
