#include "device.h"

static struct device devices[DRIVER_COUNT][MAX_DEVICES];

int driver_index(const struct driver *driver) {
  int index = 0;
  while (index < DRIVER_COUNT - 1 && driver_at(index) != driver)
    index++;
  return index;
}

const struct driver *driver_of_kind(int64_t kind) {
  int index = 0;
  while (index < DRIVER_COUNT - 1 && driver_at(index)->kind != kind)
    index++;
  return driver_at(index);
}

void devices_create(void) {
  for (int type = 0; type < DRIVER_COUNT; type++) {
    for (int number = 0; number < driver_at(type)->max_devices; number++) {
      struct device *device = &devices[type][number];
      device->driver = driver_at(type);
      device->number = number;
      recursive_mutex_init(&device->lock);
      pthread_mutex_init(&device->table.queue_lock, NULL);
    }
  }
}

struct device *device_next(struct device *device) {
  if (!device)
    return devices[0];
  if (device->number + 1 < device->driver->max_devices)
    return device + 1;
  int type = driver_index(device->driver) + 1;
  return type < DRIVER_COUNT ? devices[type] : NULL;
}

struct device *device_at(const struct driver *driver, int number) { return &devices[driver_index(driver)][number]; }

struct device *host_device(void) { return &devices[0][0]; }
