/* The reports. Each is made once for a line and a variable. */
#ifndef ACCGO_CHECK_FAULTS_H
#define ACCGO_CHECK_FAULTS_H

#include "order.h"
#include "pages.h"

/* The access at fault. */
struct access {
  place_t place;
  bool is_write, on_device;
  struct label label;
  const char *element; /* as an address in the label's terms */
  size_t size;
};

/* Whether the running region has done something after which its addresses mean little. */
extern bool region_is_derailed;

/* A read of data whose newer value is on the other side. written is that write's stamp. */
void fault_stale(const struct access *access, stamp_t written);
void fault_lost(const struct access *access, const struct loss *loss);
/* The place of host_write may be NOWHERE. */
void fault_unwritten(const struct access *access, stamp_t host_write);
/* reader is null if the download itself is the fault. */
void fault_garbled(const struct access *element, const struct access *reader, place_t directive);

/* The section is in the label's terms too. */
void fault_outside(const struct access *access, const char *section, size_t size);
void fault_unmapped_member(const struct access *access);
/* holder is the pointer itself, and has no label if it is not in mapped memory. */
void fault_host_pointer(const struct access *access, const struct access *holder, const struct label *present);
/* An update covers an attached pointer. That is a fault if it is a member of a struct. */
void fault_attached_member(const struct access *access);
void fault_absent(const struct access *access);
void fault_invalid(const struct access *access);
void fault_device_pointer(const struct access *access);

void fault_race(const struct access *access, stamp_t other, bool other_writes, const struct check_site *loop);
void fault_implicit_reduction(place_t loop);
/* other is the access within the operation, or NOWHERE. */
void fault_unfinished(const struct access *access, const struct unfinished *operation, place_t other,
                      bool other_writes);
void fault_freed(const struct access *access, bool is_variable);

#endif
