#include "transfer.h"
#include "attach.h"
#include "error.h"
#include "foreign_table.h"
#include "present.h"

#include <stdlib.h>
#include <string.h>

static void submit_copy(const struct action *action, enum operation_kind kind, const void *host, const void *memory,
                        size_t size) {
  bool is_upload = kind == OPERATION_UPLOAD;
  submit(action, (struct operation){.kind = kind,
                                    .target = (void *)(is_upload ? memory : host),
                                    .source = is_upload ? host : memory,
                                    .size = size});
}

static void *begin_transfer(const struct action *action, enum operation_kind kind, const struct data_event *data) {
  return event_data(action, kind == OPERATION_UPLOAD ? acc_ev_enqueue_upload_start : acc_ev_enqueue_download_start,
                    data, NULL);
}

static void end_transfer(const struct action *action, enum operation_kind kind, const struct data_event *data,
                         void *tool_info) {
  event_data(action, kind == OPERATION_UPLOAD ? acc_ev_enqueue_upload_end : acc_ev_enqueue_download_end, data,
             tool_info);
}

void transfer_bytes(const struct action *action, enum operation_kind kind, const struct data_event *data) {
  void *tool_info = begin_transfer(action, kind, data);
  submit_copy(action, kind, data->host, data->memory, data->size);
  end_transfer(action, kind, data, tool_info);
}

static void upload_pointer(const struct action *action, const void *host, void *memory) {
  void *target;
  memcpy(&target, host, sizeof target);
  void *translated = present_translate(action->device, target);
  submit(action,
         (struct operation){.kind = OPERATION_STORE, .target = memory, .source = translated ? translated : target});
}

/* A pointer on its way back. Its value is known only when the queue gets that far. */
struct returning_pointer {
  struct device *device;
  uint64_t moment;
  void *host;
  void *value;
  void *unchanged; /* the device address for the host's value, which may be outside its entry */
};

static void finish_pointer(void *argument) {
  struct returning_pointer *pointer = argument;
  char *value = pointer->value;
  if (!value || value != pointer->unchanged) {
    char *target = present_host_at(pointer->device, value, pointer->moment);
    if (!target && value) {
      char *last = present_host_at(pointer->device, value - 1, pointer->moment);
      target = last ? last + 1 : value;
    }
    memcpy(pointer->host, &target, sizeof target);
  }
  free(pointer);
}

static void download_pointer(const struct action *action, void *host, const void *memory) {
  struct device *device = action->device;
  void *target;
  memcpy(&target, host, sizeof target);
  struct returning_pointer *pointer = allocate_record(sizeof *pointer);
  *pointer = (struct returning_pointer){device, device->table.clock, host, NULL, present_translate(device, target)};
  submit_copy(action, OPERATION_DOWNLOAD, &pointer->value, memory, sizeof pointer->value);
  submit(action, (struct operation){.kind = OPERATION_CALL, .function = finish_pointer, .target = pointer});
}

/* Bytes on their way back to memory that may be read-only. */
struct returning_bytes {
  void *host;
  size_t size;
  char bytes[];
};

static void store_if_changed(void *argument) {
  struct returning_bytes *returning = argument;
  if (memcmp(returning->host, returning->bytes, returning->size) != 0)
    memcpy(returning->host, returning->bytes, returning->size);
  free(returning);
}

static void download_if_changed(const struct action *action, void *host, const void *memory, size_t size) {
  struct returning_bytes *returning = allocate_record(sizeof *returning + size);
  returning->host = host;
  returning->size = size;
  submit_copy(action, OPERATION_DOWNLOAD, returning->bytes, memory, size);
  submit(action, (struct operation){.kind = OPERATION_CALL, .function = store_if_changed, .target = returning});
}

static void copy_around_pointers(const struct action *action, enum operation_kind kind, const struct span *span,
                                 const struct entry *entry, char *host, char *end) {
  const struct foreign_table *foreign = action->device->driver->foreign_table;
  while (host < end) {
    char *pointer = attachment_first(action->device, host, end);
    char *stop = pointer ? pointer : end;
    if (stop > host && kind == OPERATION_DOWNLOAD && span->flags & ACCGO_IF_CHANGED)
      download_if_changed(action, host, entry_translate(entry, host), (size_t)(stop - host));
    else if (stop > host && foreign && !span->initial)
      foreign->update(action, kind, &(struct span){.name = span->name, .host = host, .size = (size_t)(stop - host)});
    else if (stop > host)
      submit_copy(action, kind, span->initial ? span->initial + (host - span->host) : host,
                  entry_translate(entry, host), (size_t)(stop - host));
    host = pointer ? pointer + sizeof(void *) : end;
  }
}

void transfer_span(const struct action *action, enum operation_kind kind, const struct span *span,
                   const struct entry *entry, char *host, char *end) {
  char *memory = entry_translate(entry, host);
  struct data_event data = {span->name, span->flags & ACCGO_IMPLICIT, host, memory, (size_t)(end - host)};
  void *tool_info = begin_transfer(action, kind, &data);
  if (!(span->flags & ACCGO_POINTER) || data.size != sizeof(void *))
    copy_around_pointers(action, kind, span, entry, host, end);
  else if (kind == OPERATION_UPLOAD)
    upload_pointer(action, span->initial ? span->initial : host, memory);
  else
    download_pointer(action, host, memory);
  end_transfer(action, kind, &data, tool_info);
}
