/* Turns pairs of events into intervals, for the table and the trace. */
#include "profile.h"
#include "../core/entry_points.h"
#include "../core/environment.h"
#include "../core/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t profile_lock = PTHREAD_MUTEX_INITIALIZER;
static bool keeps_table, keeps_trace;
static int64_t profile_origin;
static pid_t profiled_process;

static _Thread_local struct interval *open_interval;

static const struct {
  acc_event_t start, end;
  enum activity activity;
} event_pairs[] = {
    {acc_ev_enter_data_start, acc_ev_enter_data_end, CONSTRUCT},
    {acc_ev_exit_data_start, acc_ev_exit_data_end, CONSTRUCT},
    {acc_ev_update_start, acc_ev_update_end, CONSTRUCT},
    {acc_ev_compute_construct_start, acc_ev_compute_construct_end, CONSTRUCT},
    {acc_ev_enqueue_launch_start, acc_ev_enqueue_launch_end, LAUNCH},
    {acc_ev_enqueue_upload_start, acc_ev_enqueue_upload_end, UPLOAD},
    {acc_ev_enqueue_download_start, acc_ev_enqueue_download_end, DOWNLOAD},
    {acc_ev_wait_start, acc_ev_wait_end, WAIT},
};

static uint64_t mix(uint64_t state, uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15;
  return state ^ state >> 29;
}

/* Hashes the bytes of a transfer, so that the advice can tell when the same data moves again. */
static void take_digest(struct interval *interval) {
  if (!keeps_table || interval->bytes < MIN_ADVISED_BYTES)
    return;
  const unsigned char *bytes = interval->host;
  uint64_t lanes[4] = {1, 2, 3, 4}, words[4];
  size_t at = 0;
  for (; at + sizeof words <= interval->bytes; at += sizeof words) {
    memcpy(words, bytes + at, sizeof words);
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
      lanes[i] = mix(lanes[i], words[i]);
  }
  for (; at < interval->bytes; at++)
    lanes[0] = mix(lanes[0], bytes[at]);
  interval->digest = mix(mix(mix(lanes[0], lanes[1]), lanes[2]), lanes[3]) | 1;
}

/* These two run on the thread that does the work, or on the one that queues it for a GPU. */
static void work_begins(void *argument) {
  struct interval *interval = argument;
  if (interval->activity == UPLOAD)
    take_digest(interval);
  if (interval->activity == LAUNCH)
    this_thread.shape = (struct launch_shape){.gangs = 1};
  interval->start = monotonic_nanoseconds();
}

static void commit_interval(struct interval *interval) {
  interval->start -= profile_origin;
  interval->end -= profile_origin;
  pthread_mutex_lock(&profile_lock);
  if (keeps_table)
    table_add(interval);
  if (keeps_trace)
    trace_add(interval);
  pthread_mutex_unlock(&profile_lock);
  free(interval);
}

static void work_ends(void *argument) {
  struct interval *interval = argument;
  interval->end = monotonic_nanoseconds();
  interval->shape = this_thread.shape;
  if (interval->activity == DOWNLOAD)
    take_digest(interval);
  commit_interval(interval);
}

/* By now the program may have used or freed what was downloaded, so that gets no digest. */
static void read_marks(void *argument) {
  struct interval *interval = argument;
  struct action action = synchronous_action(interval->device, &interval->site);
  interval->start = interval->device->driver->time_of_mark(&action, interval->marks[0]);
  interval->end = interval->device->driver->time_of_mark(&action, interval->marks[1]);
  commit_interval(interval);
}

/* A forked child is not profiled. The data region of a compute construct is timed as part of the construct. */
static bool is_ignored(const acc_callback_info *info, const acc_event_info *event) {
  bool is_data_region = info->event_type >= acc_ev_enter_data_start && info->event_type <= acc_ev_exit_data_end;
  return getpid() != profiled_process || (is_data_region && event->other_event.implicit);
}

static void on_start_event(acc_callback_info *info, acc_event_info *event, acc_api_info *api) {
  if (is_ignored(info, event))
    return;
  const struct action *action = action_of_event(api);
  size_t pair = 0;
  while (event_pairs[pair].start != info->event_type)
    pair++;
  enum activity activity = event_pairs[pair].activity;
  acc_construct_t construct = event->other_event.parent_construct;
  bool is_region = construct == acc_construct_data || construct == acc_construct_declare;
  bool ends_region = is_region && info->event_type == acc_ev_exit_data_start;
  bool is_transfer = activity == UPLOAD || activity == DOWNLOAD;
  bool can_be_queued = activity == LAUNCH || (is_transfer && action->stream);
  struct interval *interval = allocate_record(sizeof *interval);
  *interval = (struct interval){
      .activity = activity,
      .device = action->device,
      .site = action->site ? *action->site : (struct accgo_site){.name = "exit"},
      .thread = info->thread_id,
      .async = info->async,
      .is_queued = can_be_queued && info->async >= 0,
      /* A wait, and a routine that copies, have no construct around them. */
      .is_first_of_call = activity == CONSTRUCT ? !ends_region : !open_interval,
      .outer = open_interval,
      .opened = monotonic_nanoseconds(),
  };
  open_interval = interval;
  if (is_transfer) {
    interval->variable = event->data_event.var_name;
    interval->host = event->data_event.host_ptr;
    interval->bytes = event->data_event.bytes;
  }
  const struct driver *driver = action->device->driver;
  bool has_stream = interval->is_queued && action->stream;
  if (has_stream && !driver->mark_time)
    submit_call(action, work_begins, interval);
  else
    work_begins(interval);
  if (has_stream && driver->mark_time)
    interval->marks[0] = driver->mark_time(action);
}

static void on_end_event(acc_callback_info *info, acc_event_info *event, acc_api_info *api) {
  struct interval *interval = open_interval;
  if (is_ignored(info, event) || !interval)
    return;
  open_interval = interval->outer;
  int64_t opened = interval->opened;
  const struct action *action = action_of_event(api);
  if (interval->marks[0]) {
    interval->marks[1] = action->device->driver->mark_time(action);
    interval->shape = this_thread.shape;
    submit_call(action, read_marks, interval);
  } else if (interval->is_queued && action->stream) {
    submit_call(action, work_ends, interval);
  } else {
    /* Small transfers stay in their batch, so their time counts as the construct's. */
    if (interval->activity == LAUNCH || interval->bytes >= MIN_ADVISED_BYTES)
      action_complete(action);
    work_ends(interval);
  }
  if (open_interval)
    open_interval->covered += monotonic_nanoseconds() - opened;
}

static void on_last_event(acc_callback_info *info, acc_event_info *event, acc_api_info *api) {
  (void)event, (void)api;
  if (getpid() != profiled_process || (info->event_type == acc_ev_error && !is_failing()))
    return;
  pthread_mutex_lock(&profile_lock);
  if (keeps_table)
    table_print(monotonic_nanoseconds() - profile_origin);
  if (keeps_trace)
    trace_close();
  keeps_table = keeps_trace = false;
  pthread_mutex_unlock(&profile_lock);
}

/* The value of ACCGO_NAME or of one of NVHPC's names for it. Any word but false, no and off counts as 1. */
static long profile_setting(const char *name) {
  static const char *const prefixes[] = {"ACCGO", "NVCOMPILER_ACC", "NV_ACC", "PGI_ACC"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    char variable[32], *end;
    struct setting setting;
    snprintf(variable, sizeof variable, "%s_%s", prefixes[i], name);
    if (!environment_word(variable, &setting))
      continue;
    long number = strtol(setting.text, &end, 0);
    if (!*end)
      return number;
    return strcmp(setting.text, "false") != 0 && strcmp(setting.text, "no") != 0 && strcmp(setting.text, "off") != 0;
  }
  return 0;
}

void profile_start(void) {
  notify_start(profile_setting("NOTIFY"));
  const char *path = secure_getenv("ACCGO_TRACE");
  keeps_table = profile_setting("TIME") != 0;
  keeps_trace = path && path[0];
  if (!keeps_table && !keeps_trace)
    return;
  profiled_process = getpid();
  if (keeps_trace)
    trace_open(path);
  profile_origin = monotonic_nanoseconds();
  for (size_t i = 0; i < COUNT_OF(event_pairs); i++) {
    rt_acc_callback_register(event_pairs[i].start, on_start_event, acc_reg);
    rt_acc_callback_register(event_pairs[i].end, on_end_event, acc_reg);
  }
  rt_acc_callback_register(acc_ev_runtime_shutdown, on_last_event, acc_reg);
  rt_acc_callback_register(acc_ev_error, on_last_event, acc_reg);
}
