/* The reports. Each is made once for a cause: see causes.h. */
#ifndef ACCGO_CHECK_FAULTS_H
#define ACCGO_CHECK_FAULTS_H

#include "order.h"
#include "pages.h"

/* An access, as a report describes it. */
struct access_info {
  location_t location;
  bool is_write, on_device;
  struct label label;
  const char *element; /* an address in the same memory as the label's base */
  size_t size;
};

/* Set once the running region has read undefined data. Its later invalid addresses are mere consequences of that. */
extern bool region_read_undefined;

/* A read of data whose newer value is on the other side. written is that write's timestamp. */
void fault_stale(const struct access_info *access, timestamp_t written);
/* A read of data whose newer value no longer exists on either side. */
void fault_lost(const struct access_info *access, const struct loss *loss);
/* A read of device memory that was never written. The location of host_write may be NOWHERE. */
void fault_unwritten(const struct access_info *access, timestamp_t host_write);
/* A download of such memory over the host's data. reader is null if the download itself is the fault. */
void fault_unwritten_download(const struct access_info *element, const struct access_info *reader,
                              location_t directive);

/* An access outside the mapped section, whose address is of the same kind as the element's. */
void fault_outside(const struct access_info *access, const char *section, size_t size);
void fault_unmapped_member(const struct access_info *access);
/* A region follows a host pointer. holder is the pointer itself, and has no label if it is not in mapped memory. */
void fault_host_pointer(const struct access_info *access, const struct access_info *holder,
                        const struct label *present);
/* An update covers an attached pointer. That is a fault if it is a member of a struct. */
void fault_attached_member(const struct access_info *access, const char *updated);
/* Whether fault_host_pointer would do nothing, so that the search for the holder can be saved. */
bool is_repeated_host_pointer(const struct access_info *access);
/* pointer is the construct's name for the data, or null. */
void fault_absent(const struct access_info *access, const char *pointer);
void fault_invalid(const struct access_info *access);
void fault_device_pointer(const struct access_info *access);

/* A pointer that is given to an acc_memcpy routine. */
struct copy_operand {
  bool should_be_on_device, is_on_device;
  bool is_mapped;         /* it is host memory that has a device copy */
  location_t released_at; /* NOWHERE unless it is device memory that has been released */
  size_t room;            /* the bytes from there to the end of its object, as far as that is known */
};
enum { COPY_DESTINATION, COPY_SOURCE };

/* which is the operand that is at fault. */
void fault_copy_pointer(location_t call, const struct copy_operand operands[2], int which);
void fault_copy_size(location_t call, int which, size_t room, size_t size);

/* What other iterations do to the location of a race. */
enum conflict {
  WITH_READ,
  WITH_WRITE,
  WITH_BOTH,
  WITH_LOST_WRITE, /* to a variable with CHECK_LOST_RESULT */
};

void fault_race(const struct access_info *access, timestamp_t other, enum conflict conflict,
                const struct check_site *loop);
void fault_implicit_reduction(location_t loop);
/* other is the access within the operation, or NOWHERE. */
void fault_unfinished(const struct access_info *access, const struct async_operation *operation, location_t other,
                      bool other_writes);
void fault_freed(const struct leak *leak, const char *host, bool is_variable);
void fault_unchecked_device(location_t location, const char *device);

#endif
