#include "events.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define VALID_BYTES(type, last) ((int)(offsetof(type, last) + sizeof(((type *)0)->last)))

enum { OPENACC_VERSION = 202211 };

static atomic_bool has_shut_down;

static acc_construct_t construct_of(const struct accgo_site *site) {
  static const struct {
    char prefix[12];
    acc_construct_t construct;
  } constructs[] = {
      {"parallel", acc_construct_parallel},   {"kernels", acc_construct_kernels},
      {"serial", acc_construct_serial},       {"loop", acc_construct_loop},
      {"data", acc_construct_data},           {"enter data", acc_construct_enter_data},
      {"exit data", acc_construct_exit_data}, {"host_data", acc_construct_host_data},
      {"declare", acc_construct_declare},     {"init", acc_construct_init},
      {"shutdown", acc_construct_shutdown},   {"set", acc_construct_set},
      {"update", acc_construct_update},       {"wait", acc_construct_wait},
  };
  for (size_t i = 0; site && i < COUNT_OF(constructs); i++)
    if (strncmp(site->name, constructs[i].prefix, strlen(constructs[i].prefix)) == 0)
      return constructs[i].construct;
  return acc_construct_runtime_api;
}

static int thread_id(void) {
  static atomic_int last_id;
  if (!this_thread.id)
    this_thread.id = ++last_id;
  return this_thread.id - 1;
}

static void *raise_event(const struct action *action, acc_event_info *event) {
  if (has_shut_down)
    return NULL;
  const struct accgo_site *site = action->site;
  const struct device *device = action->device;
  acc_callback_info info = {
      .event_type = event->event_type,
      .valid_bytes = VALID_BYTES(acc_callback_info, func_end_line_no),
      .version = OPENACC_VERSION,
      .device_type = device ? device->driver->type : acc_device_none,
      .device_number = device ? device->number : -1,
      .thread_id = thread_id(),
      .async = (ssize_t)action->async,
      .async_queue = (ssize_t)(action->async < 0 ? action->async : action->async % QUEUE_COUNT),
  };
  if (site && site->file) {
    info.src_file = site->file;
    info.func_name = site->function && site->function[0] ? site->function : NULL;
    info.line_no = (int)site->line;
    info.end_line_no = (int)site->end_line;
  }
  struct own_api_info own = {
      .api.device_api = acc_device_api_none,
      .api.valid_bytes = VALID_BYTES(acc_api_info, async_handle),
      .api.device_type = info.device_type,
      .action = action,
  };
  event->other_event.parent_construct = construct_of(site);
  call_callbacks(&info, event, &own.api);
  return event->other_event.tool_info;
}

void *event_plain(const struct action *action, acc_event_t type, bool implicit, void *tool_info) {
  if (!has_callbacks())
    return NULL;
  acc_event_info event = {.other_event = {
                              .event_type = type,
                              .valid_bytes = VALID_BYTES(acc_other_event_info, tool_info),
                              .implicit = implicit,
                              .tool_info = tool_info,
                          }};
  return raise_event(action, &event);
}

void *event_data(const struct action *action, acc_event_t type, const struct data_event *data, void *tool_info) {
  if (!has_callbacks())
    return NULL;
  acc_event_info event = {.data_event = {
                              .event_type = type,
                              .valid_bytes = VALID_BYTES(acc_data_event_info, device_ptr),
                              .implicit = data->implicit,
                              .tool_info = tool_info,
                              .var_name = data->name,
                              .bytes = data->size,
                              .host_ptr = data->host,
                              .device_ptr = data->memory,
                          }};
  return raise_event(action, &event);
}

void *event_launch(const struct action *action, acc_event_t type, const struct accgo_launch *launch, void *tool_info) {
  if (!has_callbacks())
    return NULL;
  const struct accgo_site *site = action->site;
  char name[256];
  snprintf(name, sizeof name, "%s_%" PRId64, site->function, site->line);
  size_t dimensions[4] = {1}; /* the number of dimensions, then the gangs in each */
  size_t gangs = 1;
  for (size_t i = 0; i < COUNT_OF(launch->num_gangs); i++) {
    dimensions[i + 1] = (size_t)MAXIMUM(launch->num_gangs[i], 1);
    gangs *= dimensions[i + 1];
    if (launch->num_gangs[i] > 0)
      dimensions[0] = i + 1;
  }
  acc_event_info event = {.launch_event = {
                              .event_type = type,
                              .valid_bytes = VALID_BYTES(acc_launch_event_info, num_gangs_per_dim),
                              .tool_info = tool_info,
                              .kernel_name = name,
                              .num_gangs = gangs,
                              .num_workers = (size_t)MAXIMUM(launch->num_workers, 1),
                              .vector_length = (size_t)MAXIMUM(launch->vector_length, 1),
                              .num_gangs_per_dim = dimensions,
                          }};
  return raise_event(action, &event);
}

void event_error(const struct accgo_site *site, acc_error_t code, const char *message) {
  struct device *device = this_thread.running ? this_thread.running->device : this_thread.device;
  acc_event_info event = {.error_event = {
                              .event_type = acc_ev_error,
                              .valid_bytes = VALID_BYTES(acc_error_event_info, runtime_info),
                              .implicit = true,
                              .error_code = code,
                              .error_message = message,
                          }};
  raise_event(&(struct action){.device = device, .site = site, .async = ACCGO_ASYNC_SYNC}, &event);
}

void event_runtime_shutdown(void) {
  struct action action = synchronous_action(this_thread.device, NULL);
  event_plain(&action, acc_ev_runtime_shutdown, true, NULL);
  has_shut_down = true;
}
