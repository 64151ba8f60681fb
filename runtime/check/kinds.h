/* The kinds of fault, by the names that reports and suppressions use. */
#ifndef ACCGO_CHECK_KINDS_H
#define ACCGO_CHECK_KINDS_H

enum fault_kind {
  FAULT_STALE_HOST,
  FAULT_STALE_DEVICE,
  FAULT_UNWRITTEN,
  FAULT_OUTSIDE,
  FAULT_HOST_POINTER,
  FAULT_DEVICE_POINTER,
  FAULT_RACE,
  FAULT_IMPLICIT_REDUCTION,
  FAULT_MISSING_WAIT,
  FAULT_FREED,
  FAULT_USE_AFTER_FREE,
  FAULT_UNCHECKED_DEVICE,
  FAULT_KIND_COUNT,
};

static const char *const fault_names[FAULT_KIND_COUNT] = {
    [FAULT_STALE_HOST] = "stale-host",
    [FAULT_STALE_DEVICE] = "stale-device",
    [FAULT_UNWRITTEN] = "never-written",
    [FAULT_OUTSIDE] = "out-of-section",
    [FAULT_HOST_POINTER] = "host-pointer",
    [FAULT_DEVICE_POINTER] = "device-pointer",
    [FAULT_RACE] = "race",
    [FAULT_IMPLICIT_REDUCTION] = "implicit-reduction",
    [FAULT_MISSING_WAIT] = "missing-wait",
    [FAULT_FREED] = "freed-while-mapped",
    [FAULT_USE_AFTER_FREE] = "use-after-free",
    [FAULT_UNCHECKED_DEVICE] = "unchecked-device",
};

#endif
