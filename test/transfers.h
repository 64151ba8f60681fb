// Counts the bytes that move between host and device, so that a test notices one too many or few.
#ifndef TRANSFERS_H
#define TRANSFERS_H

#include "check.h"
#include <acc_prof.h>
#include <openacc.h>
#include <stddef.h>

static size_t uploaded, downloaded;

static void count_transfer(acc_prof_info *info, acc_event_info *event, acc_api_info *api) {
  (void)api;
  size_t *total = info->event_type == acc_ev_enqueue_upload_start ? &uploaded : &downloaded;
  *total += event->data_event.bytes;
}

static inline void watch_transfers(void) {
  acc_init(acc_get_device_type());
  acc_prof_register(acc_ev_enqueue_upload_start, count_transfer, acc_reg);
  acc_prof_register(acc_ev_enqueue_download_start, count_transfer, acc_reg);
}

static inline void forget_transfers(void) { uploaded = downloaded = 0; }

// Checks the bytes moved since the last check.
#define CHECK_MOVED(up, down) \
  (CHECK_EQ(uploaded, up), CHECK_EQ(downloaded, down), forget_transfers())

#define PRESENT(object) acc_is_present((void *)&(object), sizeof(object))

// The device's copy of an object, read without disturbing the counts.
#define ON_DEVICE(object) (*(__typeof__(object) *)read_device(&(object), sizeof(object)))

static inline void *read_device(const void *host, size_t size) {
  static max_align_t copy[4];
  size_t before = downloaded;
  acc_memcpy_from_device(copy, acc_deviceptr((void *)host), size);
  downloaded = before;
  return copy;
}

#endif
