#include "selection.h"
#include "../core/checker_table.h"
#include "../core/constants.h"
#include "../core/environment.h"
#include "../core/error.h"
#include "../core/events.h"
#include "../core/modules.h"
#include "../core/needs.h"
#include "../core/present.h"
#include "../core/process.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

static _Atomic(struct device *) chosen_default;
static bool default_is_nvidia; /* Set before chosen_default. */

int64_t available_kinds(int64_t kinds) {
  int64_t found = 0;
  kinds &= modules_kinds();
  for (int type = 0; type < DRIVER_COUNT; type++)
    if (driver_at(type)->kind & kinds && device_count(driver_at(type)) > 0)
      found |= driver_at(type)->kind;
  return found;
}

int64_t with_stand_in(int64_t kinds) {
  if (!(kinds & ACCGO_NVIDIA))
    return kinds;
  int64_t own = default_device()->driver->kind;
  bool stands_in = default_is_nvidia && !available_kinds(ACCGO_NVIDIA);
  return stands_in ? (kinds & ~(int64_t)ACCGO_NVIDIA) | own : kinds;
}

struct device *device_find(const struct driver *driver, int64_t number) {
  process_start();
  if (!driver || number < 0 || number >= device_count(driver))
    return NULL;
  return device_at(driver, (int)number);
}

struct device *device_require(const struct accgo_site *site, const struct driver *driver, int64_t number) {
  struct device *device = device_find(driver, number);
  if (!device)
    fail(site, acc_error_device_unavailable, "there is no %s device %" PRId64 ": the last is %d", driver->name, number,
         device_count(driver) - 1);
  return device;
}

/* The first of the -acc= list that is available. */
static const struct driver *preferred_driver(void) {
  for (int64_t list = modules_preference(); list; list >>= CHAR_BIT)
    for (int type = 0; type < DRIVER_COUNT; type++)
      if (available_kinds(driver_at(type)->kind & list))
        return driver_at(type);
  return driver_of_kind(ACCGO_MULTICORE);
}

static _Noreturn void fail_on_unavailable(const struct driver *driver) {
  if (!(modules_kinds() & driver->kind))
    fail(NULL, acc_error_device_type_unavailable,
         "ACC_DEVICE_TYPE is '%s', but not all of the program was built with -acc=%s", driver->name,
         driver->option ? driver->option : driver->name);
  fail(NULL, acc_error_device_type_unavailable, "ACC_DEVICE_TYPE is '%s', but %s", driver->name, driver->why_absent());
}

/* The driver for a value of ACC_DEVICE_TYPE. */
static const struct driver *named_driver(const char *name) {
  if (strcmp(name, "nvidia") == 0 && (modules_kinds() & (ACCGO_NVIDIA | ACCGO_SIM)) == ACCGO_SIM) {
    program_features |= ACCGO_SIM_IS_NVIDIA;
    return driver_of_kind(ACCGO_SIM);
  }
  bool any_separate = strcmp(name, "not_host") == 0;
  for (int type = DRIVER_COUNT - 1; type >= 0; type--) {
    const struct driver *driver = driver_at(type);
    bool is_named = strcmp(name, driver->name) == 0;
    bool matches = is_named || (any_separate && !driver->shares_memory);
    if (matches && available_kinds(driver->kind))
      return driver;
    if (is_named)
      fail_on_unavailable(driver);
  }
  struct message choices = {0};
  for (int type = 0; type < DRIVER_COUNT; type++)
    if (available_kinds(driver_at(type)->kind))
      message_add(&choices, "%s%s", choices.length ? ", " : "", driver_at(type)->name);
  fail(NULL, acc_error_device_type_unavailable,
       "ACC_DEVICE_TYPE is '%s', but there is no such device: this program can use %s", name, choices.text);
}

static struct device *choose_default(void) {
  struct setting type;
  bool is_named = environment_word("ACC_DEVICE_TYPE", &type) && strcmp(type.text, "default") != 0;
  const struct driver *driver = is_named ? named_driver(type.text) : preferred_driver();
  const char *variable = "ACC_DEVICE_NUM";
  struct setting ignored;
  if (driver->default_number_variable && !environment_word(variable, &ignored))
    variable = driver->default_number_variable;
  int number = environment_number(variable, 0, INT_MAX, 0);
  if (number >= device_count(driver))
    fail(NULL, acc_error_device_unavailable, "%s is %d, but the last %s device is %d", variable, number, driver->name,
         device_count(driver) - 1);
  if (checker() && driver->kind != ACCGO_SIM && !is_named)
    fail(NULL, acc_error_wrong_device_type, "part of this program was built with -fsanitize=acc, and part without");
  if (checker() && driver->kind != ACCGO_SIM)
    warn_at(NULL, acc_error_wrong_device_type,
            "-fsanitize=acc checks only the sim device, but this program starts on %s", driver->name);
  /* A CPU answers only on request, since a program may count GPUs to decide whether to call CUDA's libraries. */
  default_is_nvidia = environment_number("ACCGO_AS_NVIDIA", 0, 1, driver->kind == ACCGO_SIM);
  modules_require(driver);
  return device_find(driver, number);
}

struct device *default_device(void) {
  if (!chosen_default) {
    process_start();
    pthread_mutex_lock(&setup_lock);
    if (!chosen_default)
      chosen_default = choose_default();
    pthread_mutex_unlock(&setup_lock);
  }
  return chosen_default;
}

struct device *device_of_type(const struct driver *driver) {
  struct device *device = this_thread.selected_by_type[driver_index(driver)];
  if (device)
    return device;
  return default_device()->driver == driver ? default_device() : device_find(driver, 0);
}

struct device *device_selected(void) {
  if (!this_thread.device)
    this_thread.device = default_device();
  return this_thread.device;
}

void device_set_number(const struct accgo_site *site, const struct driver *driver, int64_t number) {
  this_thread.selected_by_type[driver_index(driver)] = number < 0 ? NULL : device_require(site, driver, number);
  if (device_selected()->driver == driver)
    device_select(driver);
}

void device_select(const struct driver *driver) { this_thread.device = device_of_type(driver); }

struct device *device_numbered(const struct accgo_site *site, int64_t number) {
  struct device *device = device_current(site);
  if (number != ACCGO_CURRENT_DEVICE) {
    device = device_require(site, device->driver, number);
    device_open(device, site);
  }
  return device;
}

void device_open(struct device *device, const struct accgo_site *site) {
  if (device->is_open)
    return;
  pthread_mutex_lock(&setup_lock);
  pthread_mutex_lock(&device->lock);
  if (!device->is_open) {
    struct action action = synchronous_action(device, site);
    if (has_separate_memory(device))
      device->driver->open(&action);
    /* Set now, for callbacks that use the device. Other threads wait for its lock. */
    device->is_open = true;
    void *tool_info = event_plain(&action, acc_ev_device_init_start, false, NULL);
    if (has_separate_memory(device))
      modules_load_declarations(device);
    event_plain(&action, acc_ev_device_init_end, false, tool_info);
  }
  pthread_mutex_unlock(&device->lock);
  pthread_mutex_unlock(&setup_lock);
}

void device_close(struct device *device, const struct accgo_site *site) {
  if (!device->is_open)
    return;
  struct action action = synchronous_action(device, site);
  void *tool_info = event_plain(&action, acc_ev_device_shutdown_start, false, NULL);
  if (is_failing()) { /* an error callback: regions may be running, and the process is ending */
    device->is_open = false;
  } else {
    pthread_mutex_lock(&device->lock);
    queues_finish(device, site);
    present_clear(&action);
    constants_unload(device, NULL);
    if (device->driver->close)
      device->driver->close(&action);
    device->shutdowns++;
    device->is_open = false;
    pthread_mutex_unlock(&device->lock);
  }
  event_plain(&action, acc_ev_device_shutdown_end, false, tool_info);
}

struct action action_begin(const struct accgo_site *site, int64_t async) {
  return action_on(device_current(site), site, async);
}

void action_wait_clause(const struct action *action, const struct accgo_directive *directive) {
  if (directive->wait_count == 0)
    return;
  struct device *device = device_numbered(action->site, directive->wait_device);
  if (directive->wait_count == ACCGO_WAIT_ALL)
    action_wait_all(action, device);
  for (int64_t i = 0; i < directive->wait_count; i++)
    action_wait(action, device, directive->waits[i]);
}
