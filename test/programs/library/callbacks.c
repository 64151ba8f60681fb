// What profiling callbacks learn about directives (chapter 5).
// devices: sim nvidia
// language: c
#include "check.h"
#include <acc_callback.h>
#include <openacc.h>
#include <string.h>

static struct record {
  acc_callback_info info;
  acc_event_info event;
  char name[40];
  size_t gangs_in_second_dimension;
} records[200];
static int count;

static void record(acc_callback_info *info, acc_event_info *event, acc_api_info *api) {
  struct record *r = &records[count++];
  (void)api;
  *r = (struct record){.info = *info};
  memcpy(&r->event, event, event->other_event.valid_bytes);
  if (info->event_type == acc_ev_enqueue_upload_start)
    snprintf(r->name, sizeof r->name, "%s", event->data_event.var_name);
  if (info->event_type == acc_ev_enqueue_launch_start &&
      event->launch_event.num_gangs_per_dim[0] > 1)
    r->gangs_in_second_dimension = event->launch_event.num_gangs_per_dim[2];
}

// The only record of an event, or an empty one after the last.
static struct record *only(acc_event_t type) {
  struct record *found = &records[count];
  int times = 0;
  *found = (struct record){0};
  for (int i = 0; i < count; i++)
    if (records[i].info.event_type == type)
      found = &records[i], times++;
  if (!CHECK_EQ(times, 1))
    fprintf(stderr, "  for event %d\n", type);
  return found;
}

static void check_order(const acc_event_t *types) {
  for (; types[1] != acc_ev_none; types++)
    CHECK(only(types[0]) < only(types[1]));
  count = 0;
}

#define CHECK_ORDER(...) check_order((acc_event_t[]){__VA_ARGS__, acc_ev_none})

static void compute_construct(void) {
  int a[8] = {0}, line = __LINE__;
#pragma acc parallel num_gangs(1) copy(a[2:4])
  {
    a[2]++;
  }
  struct record *start = only(acc_ev_compute_construct_start);
  CHECK_EQ(start->info.line_no, line + 1);
  CHECK_EQ(start->info.end_line_no, line + 4);
  CHECK(start->info.src_file && strstr(start->info.src_file, "callbacks.c"));
  CHECK(start->info.func_name && strcmp(start->info.func_name, __func__) == 0);
  CHECK_EQ(start->info.version, _OPENACC);
  CHECK_EQ(start->info.device_type, acc_get_device_type());
  CHECK_EQ(start->info.async, acc_async_sync);
  CHECK_EQ(start->event.other_event.parent_construct, acc_construct_parallel);

  struct record *upload = only(acc_ev_enqueue_upload_start);
  CHECK(strcmp(upload->name, "a[2:4]") == 0);
  CHECK(upload->event.data_event.host_ptr == a + 2);
  CHECK_EQ(upload->event.data_event.bytes, 4 * sizeof a[0]);
  CHECK_EQ(upload->event.data_event.implicit, 0);
  CHECK_EQ(upload->info.line_no, line + 1);
  CHECK_ORDER(acc_ev_enter_data_start, acc_ev_create, acc_ev_enqueue_upload_start,
              acc_ev_enqueue_upload_end, acc_ev_enter_data_end, acc_ev_enqueue_launch_start,
              acc_ev_enqueue_launch_end, acc_ev_exit_data_start, acc_ev_enqueue_download_start,
              acc_ev_enqueue_download_end, acc_ev_delete, acc_ev_exit_data_end);
}

static void launch_sizes(void) {
#pragma acc parallel num_gangs(2, 3) num_workers(4) vector_length(8)
  {
  }
  struct record *launch = only(acc_ev_enqueue_launch_start);
  CHECK_EQ(launch->event.launch_event.num_gangs, 6);
  CHECK_EQ(launch->gangs_in_second_dimension, 3);
  CHECK_EQ(launch->event.launch_event.num_workers, 4);
  CHECK_EQ(launch->event.launch_event.vector_length, 8);
  CHECK_ORDER(acc_ev_compute_construct_start, acc_ev_enqueue_launch_start,
              acc_ev_compute_construct_end);
}

static void implicit_data(void) {
  int a[8] = {0};
#pragma acc kernels loop
  for (int i = 0; i < 8; i++)
    a[i]++;
  struct record *upload = only(acc_ev_enqueue_upload_start);
  CHECK(strcmp(upload->name, "a") == 0);
  CHECK_EQ(upload->event.data_event.implicit, 1);
  CHECK_EQ(upload->event.data_event.parent_construct, acc_construct_kernels);
  count = 0;
}

static void update_and_wait(void) {
  int x = 0;
  acc_create(&x, sizeof x);
  CHECK_EQ(only(acc_ev_create)->event.data_event.parent_construct, acc_construct_runtime_api);
#pragma acc update device(x) async(5)
#pragma acc wait(5)
  CHECK_EQ(only(acc_ev_update_start)->info.async, 5);
  CHECK_EQ(only(acc_ev_wait_start)->event.other_event.parent_construct, acc_construct_wait);
#pragma acc exit data delete(x)
  CHECK_EQ(only(acc_ev_delete)->event.data_event.parent_construct, acc_construct_exit_data);
  CHECK_ORDER(acc_ev_update_start, acc_ev_enqueue_upload_start, acc_ev_update_end,
              acc_ev_wait_start, acc_ev_wait_end, acc_ev_delete);
}

static int events_of_a_region(void) {
  count = 0;
#pragma acc serial
  {
  }
  return count;
}

static void switching_off(void) {
  int all = events_of_a_region();
  acc_callback_unregister(acc_ev_compute_construct_start, record, acc_toggle);
  CHECK_EQ(events_of_a_region(), all - 1);
  acc_callback_unregister(acc_ev_compute_construct_end, record, acc_reg);
  CHECK_EQ(events_of_a_region(), all - 2);
  acc_callback_register(acc_ev_compute_construct_start, record, acc_toggle);
  CHECK_EQ(events_of_a_region(), all - 1);
}

static inline void record_everything(void) {
  acc_init(acc_get_device_type());
  for (acc_event_t type = acc_ev_create; type <= acc_ev_wait_end; type++)
    acc_callback_register(type, record, acc_reg);
}

int main(void) {
  record_everything();
  compute_construct();
  launch_sizes();
  implicit_data();
  update_and_wait();
  switching_off();
  return check_status();
}
