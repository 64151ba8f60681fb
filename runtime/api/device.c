/* The init, shutdown and set directives, and the library routines for devices (sections 2.14.1 to 2.14.3, and 3.2.1 to
 * 3.2.8). */
#include "../core/device.h"
#include "../core/checker_table.h"
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/needs.h"
#include "../selection/selection.h"

#define QUOTED(text) #text
#define RELEASE_TEXT(release) "accgo runtime " QUOTED(release)

enum { NO_KINDS = 0, ALL_KINDS = -1 };

static int64_t kinds_of(acc_device_t type) {
  if (type == acc_device_default)
    return default_device()->driver->kind;
  if (type == acc_device_current)
    return device_selected()->driver->kind;
  if (type == acc_device_not_host)
    return ~(int64_t)(ACCGO_HOST | ACCGO_MULTICORE);
  for (int i = 0; i < DRIVER_COUNT; i++)
    if (driver_at(i)->type == type)
      return driver_at(i)->kind;
  return ACCGO_OTHER_KIND;
}

/* An available driver for one of a set of kinds, or null. The current one is preferred. */
static const struct driver *available_driver(int64_t kinds) {
  const struct driver *current = device_selected()->driver;
  kinds = with_stand_in(kinds);
  if (kinds & current->kind)
    return current;
  kinds = available_kinds(kinds);
  for (int i = DRIVER_COUNT - 1; i >= 0; i--)
    if (driver_at(i)->kind & kinds)
      return driver_at(i);
  return NULL;
}

/* A missing type is only a warning, so that a program that asks for a GPU still runs on a machine with none. */
static const struct driver *driver_or_warning(const struct accgo_site *site, int64_t kinds) {
  const struct driver *driver = available_driver(kinds);
  /* From now on sim goes by the name that a routine chose it by. A directive has no value to compare the type with. */
  if (driver && driver->kind == ACCGO_SIM && kinds == ACCGO_NVIDIA && !site->file)
    program_features |= ACCGO_SIM_IS_NVIDIA;
  if (!driver)
    warn_at(site, acc_error_device_type_unavailable, "no device of %s is available, so the program stays on %s",
            kinds == ACCGO_NVIDIA ? "type nvidia" : "this type", device_selected()->driver->name);
  return driver;
}

static bool has_device(const struct driver *driver, int64_t number) {
  return available_kinds(driver->kind) && number < device_count(driver);
}

void rt_accgo1_set_device(const struct accgo_site *site, int64_t kinds, int64_t number) {
  const struct driver *driver = driver_or_warning(site, kinds == NO_KINDS ? ALL_KINDS : kinds);
  if (!driver)
    return;
  if (number != ACCGO_CURRENT_DEVICE) {
    /* With no type given, the number applies to every type that has such a device. */
    for (int i = 0; i < DRIVER_COUNT; i++) {
      const struct driver *each = driver_at(i);
      if (each == driver || (kinds == NO_KINDS && has_device(each, number)))
        device_set_number(site, each, number);
    }
  }
  device_select(driver);
  if (checker())
    checker()->selected(site, driver);
  /* A type alone does not open its default device, on which every rank of an MPI program would then hold memory. */
  struct action action = synchronous_action(device_selected(), site);
  if (number != ACCGO_CURRENT_DEVICE && driver->make_current)
    driver->make_current(&action);
  else
    make_current(action.device, site);
}

/* Opens or closes the devices of some kinds: those with a number, or all for ACCGO_CURRENT_DEVICE. Returns the driver
 * to select, or null if none is available. */
static const struct driver *change_devices(const struct accgo_site *site, int64_t kinds, int64_t number,
                                           void (*change)(struct device *, const struct accgo_site *)) {
  const struct driver *driver = driver_or_warning(site, kinds);
  if (!driver)
    return NULL;
  if (number != ACCGO_CURRENT_DEVICE)
    device_require(site, driver, number);
  kinds = available_kinds(with_stand_in(kinds));
  FOR_EACH_DEVICE(device) {
    bool is_available = device->driver->kind & kinds && device->number < device_count(device->driver);
    if (is_available && (number == ACCGO_CURRENT_DEVICE || number == device->number))
      change(device, site);
  }
  return driver;
}

/* Opening a GPU takes time and memory, so one that the thread has not chosen waits for its first use. */
static void open_unless_other_gpu(struct device *device, const struct accgo_site *site) {
  if (device->driver->kind != ACCGO_NVIDIA || device == device_of_type(device->driver))
    device_open(device, site);
}

void rt_accgo1_init(const struct accgo_site *site, int64_t kinds, int64_t number) {
  if (kinds == NO_KINDS)
    kinds = device_selected()->driver->kind;
  bool has_number = number != ACCGO_CURRENT_DEVICE;
  const struct driver *driver = change_devices(site, kinds, number, has_number ? device_open : open_unless_other_gpu);
  if (driver)
    rt_accgo1_set_device(site, driver->kind, number);
}

void rt_accgo1_shutdown(const struct accgo_site *site, int64_t kinds, int64_t number) {
  change_devices(site, kinds == NO_KINDS ? ALL_KINDS : kinds, number, device_close);
}

int64_t rt_accgo1_device_kind(void) {
  const struct execution *execution = this_thread.running;
  return (execution ? execution->device : device_selected())->driver->kind;
}

int rt_acc_on_device(acc_device_t type) {
  const struct execution *execution = this_thread.running;
  const struct driver *driver = execution ? execution->device->driver : driver_of_kind(ACCGO_HOST);
  if (type == acc_device_host)
    return driver->shares_memory;
  if (type == acc_device_not_host)
    return !driver->shares_memory;
  if (type == acc_device_nvidia && driver->kind == ACCGO_SIM)
    return true;
  return type == driver->type || (execution && type == acc_device_current);
}

int rt_acc_get_num_devices(acc_device_t type) {
  const struct driver *driver = available_driver(kinds_of(type));
  return driver ? device_count(driver) : 0;
}

acc_device_t rt_acc_get_device_type(void) {
  const struct execution *execution = this_thread.running;
  acc_device_t type = (execution ? execution->device : device_selected())->driver->type;
  return type == acc_device_sim && program_needs(ACCGO_SIM_IS_NVIDIA) ? acc_device_nvidia : type;
}

int rt_acc_get_device_num(acc_device_t type) {
  const struct driver *driver = available_driver(kinds_of(type));
  return driver ? device_of_type(driver)->number : -1;
}

void rt_acc_set_device_type(acc_device_t type) {
  rt_accgo1_set_device(THIS_ROUTINE, kinds_of(type), ACCGO_CURRENT_DEVICE);
}

void rt_acc_set_device_num(int number, acc_device_t type) {
  rt_accgo1_set_device(THIS_ROUTINE, type == acc_device_none ? NO_KINDS : kinds_of(type), MAXIMUM(number, -1));
}

void rt_acc_init(acc_device_t type) { rt_accgo1_init(THIS_ROUTINE, kinds_of(type), ACCGO_CURRENT_DEVICE); }

void rt_acc_init_device(int number, acc_device_t type) { rt_accgo1_init(THIS_ROUTINE, kinds_of(type), number); }

void rt_acc_shutdown(acc_device_t type) { rt_accgo1_shutdown(THIS_ROUTINE, kinds_of(type), ACCGO_CURRENT_DEVICE); }

void rt_acc_shutdown_device(int number, acc_device_t type) { rt_accgo1_shutdown(THIS_ROUTINE, kinds_of(type), number); }

static struct device *device_to_describe(int number, acc_device_t type) {
  if (type == acc_device_current)
    return device_selected();
  return device_find(available_driver(kinds_of(type)), number);
}

size_t rt_acc_get_property(int number, acc_device_t type, acc_device_property_t property) {
  struct device *device = device_to_describe(number, type);
  if (!device)
    return 0;
  const struct driver *driver = device->driver;
  size_t total = driver->total_memory(device);
  switch (property) {
  case acc_property_memory:
    return total;
  case acc_property_free_memory: {
    size_t used = driver->used_memory(device);
    return total - MINIMUM(used, total);
  }
  case acc_property_shared_memory_support:
    return device_shares(device, NULL);
  default:
    return 0;
  }
}

const char *rt_acc_get_property_string(int number, acc_device_t type, acc_device_property_t property) {
  struct device *device = device_to_describe(number, type);
  if (!device)
    return NULL;
  switch (property) {
  case acc_property_name:
    return device->driver->describe(device);
  case acc_property_vendor:
    return device->driver->vendor;
  case acc_property_driver:
    return RELEASE_TEXT(RUNTIME_RELEASE);
  default:
    return NULL;
  }
}
