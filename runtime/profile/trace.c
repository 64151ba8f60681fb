/* The timeline of ACCGO_TRACE, in the JSON form of Chrome's trace events. Each device is a process, and each queue and
 * host thread is a track. */
#include "../core/error.h"
#include "profile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A FILE would be flushed a second time by a forked child. */
static struct {
  int descriptor;
  size_t length;
  char text[1 << 16];
} trace_file;

static struct tree known_tracks;

static void flush_trace(void) {
  for (size_t done = 0; done < trace_file.length && trace_file.descriptor >= 0;) {
    ssize_t written = write(trace_file.descriptor, trace_file.text + done, trace_file.length - done);
    if (written >= 0) {
      done += (size_t)written;
    } else if (errno != EINTR) {
      dprintf(STDERR_FILENO, "accgo: warning: cannot write ACCGO_TRACE: %s\n", strerror(errno));
      trace_file.descriptor = -1;
    }
  }
  trace_file.length = 0;
}

static void write_trace(const char *text, size_t length) {
  if (length > sizeof trace_file.text - trace_file.length)
    flush_trace();
  memcpy(trace_file.text + trace_file.length, text, length);
  trace_file.length += length;
}

void trace_open(const char *pattern) {
  static const char opening[] = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";
  struct message path = {0};
  for (const char *mark = strstr(pattern, "%p"); mark; mark = strstr(pattern, "%p")) {
    message_add(&path, "%.*s%d", (int)(mark - pattern), pattern, (int)getpid());
    pattern = mark + 2;
  }
  message_add(&path, "%s", pattern);
  trace_file.descriptor = open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (trace_file.descriptor < 0)
    fail(NULL, acc_error_system, "cannot write '%s' for ACCGO_TRACE: %s", path.text, strerror(errno));
  write_trace(opening, strlen(opening));
}

/* Long texts are cut, so that an event always fits in a message. */
static void add_json_text(struct message *event, const char *text) {
  enum { LONGEST = 512 };
  for (size_t start = event->length; *text; text++) {
    unsigned char c = (unsigned char)*text;
    bool continues_utf8 = (c & 0xc0) == 0x80;
    if (event->length - start > LONGEST && !continues_utf8)
      return;
    if (c < ' ' || c == '"' || c == '\\')
      message_add(event, "\\u%04x", c);
    else if (event->length + 1 < sizeof event->text)
      event->text[event->length++] = *text;
  }
}

static void write_event(const struct message *event) {
  static bool has_events;
  write_trace(has_events ? ",\n" : "\n", has_events ? 2 : 1);
  write_trace(event->text, event->length);
  has_events = true;
}

/* Returns whether a number is met for the first time. */
static bool is_new_track(uint64_t number) {
  const void *key = (const void *)(uintptr_t)number;
  if (tree_find(&known_tracks, key))
    return false;
  tree_insert(&known_tracks, allocate_record(sizeof(struct node)), key);
  return true;
}

static void name_track(const struct interval *interval, int process, int64_t track) {
  struct message event = {0};
  if (is_new_track((uint64_t)process << 32)) {
    message_add(&event,
                "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"%s device "
                "%d\"}},\n",
                process, interval->device->driver->name, interval->device->number);
  }
  message_add(&event,
              "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%" PRId64 ",\"args\":{\"name\":\"%s %" PRId64
              "\"}}",
              process, track, interval->is_queued ? "queue" : "host thread",
              interval->is_queued ? interval->async % QUEUE_COUNT : interval->thread);
  write_event(&event);
}

void trace_add(const struct interval *interval) {
  static const char *const categories[] = {"directive", "launch", "upload", "download", "wait"};
  int process = 1;
  for (struct device *at = device_next(NULL); at != interval->device; at = device_next(at))
    process++;
  /* Track numbers are unique across processes, since viewers merge tracks that have the same one. */
  int64_t index = interval->is_queued ? interval->async % QUEUE_COUNT : QUEUE_COUNT + interval->thread;
  int64_t track = (int64_t)process * 100000 + 1 + index;
  if (is_new_track((uint64_t)track))
    name_track(interval, process, track);

  const struct accgo_site *site = &interval->site;
  const char *category = categories[interval->activity];
  int64_t start = MAXIMUM(interval->start, 0), length = MAXIMUM(interval->end - start, 0);
  struct message event;
  event.length = 0;
  message_add(&event,
              "{\"ph\":\"X\",\"pid\":%d,\"tid\":%" PRId64 ",\"ts\":%" PRId64 ".%03" PRId64 ",\"dur\":%" PRId64
              ".%03" PRId64 ",\"cat\":\"%s\",\"name\":\"",
              process, track, start / 1000, start % 1000, length / 1000, length % 1000, category);
  if (interval->activity == CONSTRUCT) {
    add_json_text(&event, site->name);
  } else if (interval->activity == LAUNCH) {
    add_json_text(&event, site->function);
    message_add(&event, "_%" PRId64, site->line);
  } else {
    message_add(&event, "%s%s", category, interval->variable ? " " : "");
    add_json_text(&event, interval->variable ? interval->variable : "");
  }
  message_add(&event, "\",\"args\":{\"source\":\"");
  add_json_text(&event, site->file ? site->file : site->name);
  if (site->file)
    message_add(&event, ":%" PRId64, site->line);
  message_add(&event, "\"");
  if (interval->async >= 0)
    message_add(&event, ",\"async\":%" PRId64, interval->async);
  if (interval->activity == LAUNCH)
    message_add(&event, ",\"shape\":\"%s\"", format_shape(interval->shape).text);
  else if (interval->bytes > 0)
    message_add(&event, ",\"bytes\":%zu", interval->bytes);
  message_add(&event, "}}");
  write_event(&event);
}

void trace_close(void) {
  static const char ending[] = "\n]}\n";
  write_trace(ending, strlen(ending));
  flush_trace();
  if (trace_file.descriptor >= 0)
    close(trace_file.descriptor);
}
