/* Tells tools what the runtime does (section 5.1). A _start event returns the tool_info that its _end event takes. */
#ifndef ACCGO_EVENTS_H
#define ACCGO_EVENTS_H

#include "callbacks.h"
#include "device.h"

struct data_event {
  const char *name; /* null for a library routine */
  bool implicit;
  const void *host, *memory;
  size_t size;
};

/* What follows the standard part of a callback's third argument, for the built-in tools. */
struct own_api_info {
  acc_api_info api;
  const struct action *action;
};

static inline const struct action *action_of_event(const acc_api_info *api) {
  return ((const struct own_api_info *)api)->action;
}

void *event_plain(const struct action *action, acc_event_t type, bool implicit, void *tool_info);
void *event_data(const struct action *action, acc_event_t type, const struct data_event *data, void *tool_info);
void *event_launch(const struct action *action, acc_event_t type, const struct accgo_launch *launch, void *tool_info);
void event_error(const struct accgo_site *site, acc_error_t code, const char *message);

/* The last event. */
void event_runtime_shutdown(void);

#endif
