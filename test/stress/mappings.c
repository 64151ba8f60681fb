// 100,000 mappings are live at once, made in a scattered order and dropped in another.
// devices: sim
#include "check.h"
#include <openacc.h>

enum { MAPPINGS = 100000, LENGTH = 3 };

static int cells[MAPPINGS][LENGTH + 1], *rows[MAPPINGS];

// A prime step visits each index once.
static int scattered(long n, long step) { return (int)(n * step % MAPPINGS); }

int main(void) {
  size_t free_bytes = acc_get_property(0, acc_device_sim, acc_property_free_memory);
  for (int n = 0; n < MAPPINGS; n++) {
    int i = scattered(n, 7919);
    rows[i] = cells[i];
    cells[i][1] = i;
    acc_copyin(rows[i], sizeof(int[LENGTH]));
  }
  CHECK_EACH(i, MAPPINGS, acc_hostptr(acc_deviceptr(&cells[i][2])) == &cells[i][2], 1);
  CHECK_EACH(i, MAPPINGS, acc_is_present(&cells[i][LENGTH], sizeof(int)), 0);
#pragma acc parallel loop copyin(rows[0:MAPPINGS][0:LENGTH])
  for (int i = 0; i < MAPPINGS; i++)
    rows[i][2] = rows[i][1] + 5;
  CHECK_EACH(i, MAPPINGS, cells[i][2], 0);
  for (int n = 0; n < MAPPINGS; n++)
    acc_copyout(rows[scattered(n, 104729)], sizeof(int[LENGTH]));
  CHECK_EACH(i, MAPPINGS, cells[i][2], i + 5);
  CHECK_EQ(acc_get_property(0, acc_device_sim, acc_property_free_memory), free_bytes);
  return check_status();
}
