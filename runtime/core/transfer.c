#include "transfer.h"
#include "attach.h"
#include "constants.h"
#include "error.h"
#include "foreign_table.h"
#include "present.h"
#include "readable.h"
#include "sanitizer.h"
#include "watched.h"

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
  acc_event_t type = kind == OPERATION_UPLOAD ? acc_ev_enqueue_upload_start : acc_ev_enqueue_download_start;
  return event_data(action, type, data, NULL);
}

static void end_transfer(const struct action *action, enum operation_kind kind, const struct data_event *data,
                         void *tool_info) {
  acc_event_t type = kind == OPERATION_UPLOAD ? acc_ev_enqueue_upload_end : acc_ev_enqueue_download_end;
  event_data(action, type, data, tool_info);
}

void transfer_bytes(const struct action *action, enum operation_kind kind, const struct data_event *data) {
  void *tool_info = begin_transfer(action, kind, data);
  submit_copy(action, kind, data->host, data->memory, data->size);
  end_transfer(action, kind, data, tool_info);
}

static void upload_pointer(const struct action *action, const void *host, void *memory) {
  void *target;
  memcpy(&target, host, sizeof target);
  struct device *device = action->device;
  void *translated = present_translate(device, target);
  void *value = translated ? translated : target;
  submit_store(action, memory, value);
  struct attachment *attachment = attachment_at(device, host);
  /* A member has to be translated back when all of its struct is copied. */
  const struct entry *holder = present_first(device, host, sizeof target);
  if (!attachment && translated && holder && !holder->is_pointer && !device->driver->foreign_table)
    attachment = add_attachment(device, (void **)host);
  if (attachment) {
    attachment->is_parked = false;
    attachment->value = value;
    attachment->host_value = target;
    attachment->is_programs = !translated && device->driver->owns(device, target);
  }
}

/* A pointer that is being downloaded. It can be turned into a host address only once the queue has copied it. */
struct pointer_download {
  struct device *device;
  uint64_t timestamp;
  void *host;
  void *value;
  void *unchanged; /* the device address for the host's value, which may be outside its entry */
  bool is_attached;
};

static void finish_pointer(void *argument) {
  struct pointer_download *pointer = argument;
  char *value = pointer->value;
  if (!value || value != pointer->unchanged) {
    char *target = present_host_at(pointer->device, value, pointer->timestamp);
    /* A region has only moved a device pointer of the program's from one member to another. */
    if (pointer->is_attached && present_explicit_target_at(pointer->device, value, pointer->timestamp))
      target = value;
    if (!target)
      target = constant_host_at(pointer->device, value);
    if (!target && value) { /* it may point just past an array */
      char *last = present_host_at(pointer->device, value - 1, pointer->timestamp);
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
  const struct attachment *attachment = attachment_at(device, host);
  /* The target of an implicit attachment may have left the device since. */
  bool is_implicit = attachment && attachment->count == 0 && !attachment->is_programs && !attachment->is_parked;
  struct pointer_download *pointer = allocate_record(sizeof *pointer);
  *pointer = (struct pointer_download){
      .device = device,
      .timestamp = device->table.clock,
      .host = host,
      .unchanged = is_implicit && attachment->value ? attachment->value : present_translate(device, target),
      .is_attached = attachment != NULL,
  };
  submit_copy(action, OPERATION_DOWNLOAD, &pointer->value, memory, sizeof pointer->value);
  submit_download_call(action, finish_pointer, pointer, host, sizeof target);
}

/* A download of which only the changes are stored, since the rest of the host's memory may be read-only or belong to
 * something else. It goes to this buffer first. */
struct buffered_download {
  char *host;
  const char *before; /* what it is compared with */
  size_t size;
  char bytes[];
};

static void store_changes(void *argument) {
  enum { CHUNK = 256 };
  struct buffered_download *download = argument;
  for (size_t start = 0; start < download->size; start += CHUNK) {
    size_t end = MINIMUM(start + CHUNK, download->size);
    if (memcmp(download->before + start, download->bytes + start, end - start) == 0)
      continue;
    for (size_t i = start; i < end; i++)
      if (download->before[i] != download->bytes[i])
        download->host[i] = download->bytes[i];
  }
  free(download);
}

static void download_changes(const struct action *action, char *host, const char *before, const void *memory,
                             size_t size) {
  struct buffered_download *download = allocate_record(sizeof *download + size);
  *download = (struct buffered_download){host, before, size};
  submit_copy(action, OPERATION_DOWNLOAD, download->bytes, memory, size);
  submit_download_call(action, store_changes, download, host, size);
}

void remember_contents(const struct action *action, struct span *span, const struct entry *entry) {
  span->before = allocate_record(span->size);
  submit_copy(action, OPERATION_DOWNLOAD, span->before, entry_translate(entry, span->host), span->size);
}

/* Copies part of a span that holds no attached pointer. */
static void copy_piece(const struct action *action, enum operation_kind kind, const struct span *span,
                       const struct entry *entry, char *host, size_t size) {
  const struct foreign_table *foreign = action->device->driver->foreign_table;
  char *memory = entry_translate(entry, host);
  if (kind == OPERATION_DOWNLOAD && span->before)
    download_changes(action, host, span->before + (host - span->host), memory, size);
  else if (kind == OPERATION_DOWNLOAD && span->flags & ACCGO_IF_CHANGED)
    download_changes(action, host, host, memory, size);
  else if (span->initial)
    submit_copy(action, kind, span->initial + (host - span->host), memory, size);
  else if (foreign)
    foreign->update(action, kind, &(struct span){.name = span->name, .host = host, .size = size});
  else
    submit_copy(action, kind, host, memory, size);
}

/* Like copy_piece, for an upload of which some pages may not exist. */
static void upload_readable_runs(const struct action *action, const struct span *span, const struct entry *entry,
                                 char *host, const char *end) {
  while (host < end) {
    size_t size = sanitizer_allowed_bytes(host, readable_bytes(host, (size_t)(end - host)));
    if (size > 0)
      copy_piece(action, OPERATION_UPLOAD, span, entry, host, size);
    host = (char *)(((uintptr_t)host + size) & -SMALLEST_PAGE) + SMALLEST_PAGE;
  }
}

static void transfer_pointer(const struct action *action, enum operation_kind kind, void *host, void *memory) {
  if (kind == OPERATION_UPLOAD)
    upload_pointer(action, host, memory);
  else
    download_pointer(action, host, memory);
}

/* A pointer that the program has attached keeps its values. One that only the compiler has is translated. */
static void copy_around_pointers(const struct action *action, enum operation_kind kind, const struct span *span,
                                 const struct entry *entry, char *host, char *end) {
  while (host < end) {
    char *pointer = attachment_first(action->device, host, end);
    char *stop = pointer ? pointer : end;
    if (kind == OPERATION_UPLOAD && span->flags & ACCGO_UNCERTAIN)
      upload_readable_runs(action, span, entry, host, stop);
    else if (stop > host)
      copy_piece(action, kind, span, entry, host, (size_t)(stop - host));
    bool is_whole = pointer && pointer >= host && pointer + sizeof(void *) <= end;
    if (is_whole && attachment_at(action->device, pointer)->count == 0)
      transfer_pointer(action, kind, pointer, entry_translate(entry, pointer));
    host = pointer ? pointer + sizeof(void *) : end;
  }
}

void transfer_span(const struct action *action, enum operation_kind kind, const struct span *span, struct entry *entry,
                   char *host, char *end) {
  char *memory = entry_translate(entry, host);
  struct data_event data = {span->name, span->flags & ACCGO_IMPLICIT, host, memory, (size_t)(end - host)};
  void *tool_info = begin_transfer(action, kind, &data);
  if (!(span->flags & ACCGO_POINTER) || data.size != sizeof(void *))
    copy_around_pointers(action, kind, span, entry, host, end);
  else
    transfer_pointer(action, kind, kind == OPERATION_UPLOAD && span->initial ? span->initial : host, memory);
  if (kind == OPERATION_DOWNLOAD && entry->is_watched)
    watched_after_download(action, entry, host, data.size);
  else if (entry->is_watched)
    watched_after_upload(action, entry, host, data.size);
  end_transfer(action, kind, &data, tool_info);
}
