/* The functions of <stdio.h> that grow a buffer of the program's: getline and open_memstream. */
#include "managed_library.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Leaves the buffer as it is on failure. */
static bool reserve_text(char **text, size_t *capacity, size_t needed) {
  enum { LEAST_CAPACITY = 128 };
  if (needed <= *capacity)
    return true;
  size_t wanted = MAXIMUM(needed, MAXIMUM(2 * *capacity, LEAST_CAPACITY));
  char *grown = accgo1_managed_realloc(*text, wanted);
  if (!grown)
    return false;
  *text = grown;
  *capacity = wanted;
  return true;
}

/* The C library reads into a buffer of its own, so that it never has to grow a managed one. */
static ssize_t read_managed_line(char **line, size_t *capacity, int delimiter, FILE *stream) {
  if (!line || !capacity) {
    errno = EINVAL;
    return -1;
  }
  /* As in glibc, either of the two says that there is no buffer yet, and there is one even at the end of the file. */
  if (!*line || *capacity == 0) {
    *line = NULL;
    *capacity = 0;
  }
  char *text = NULL;
  size_t text_capacity = 0;
  ssize_t length = getdelim(&text, &text_capacity, delimiter, stream);
  int error = errno;
  if (!reserve_text(line, capacity, length < 0 ? 1 : (size_t)length + 1)) {
    length = -1;
    error = ENOMEM;
  }
  if (length >= 0)
    memcpy(*line, text, (size_t)length + 1);
  free(text);
  errno = error;
  return length;
}

REPLACEMENT ssize_t accgo1_managed_getdelim(char **line, size_t *capacity, int delimiter, FILE *stream) {
  return read_managed_line(line, capacity, delimiter, stream);
}

/* What glibc's inline getline calls. */
REPLACEMENT ssize_t accgo1_managed_getdelim_inline(char **line, size_t *capacity, int delimiter, FILE *stream) {
  return read_managed_line(line, capacity, delimiter, stream);
}

REPLACEMENT ssize_t accgo1_managed_getline(char **line, size_t *capacity, FILE *stream) {
  return read_managed_line(line, capacity, '\n', stream);
}

/* The text has a null after its length. */
struct memory_stream {
  char *text;
  size_t capacity, length, position;
  char **shown_text;
  size_t *shown_size;
};

static void show_memory_stream(const struct memory_stream *stream) {
  *stream->shown_text = stream->text;
  *stream->shown_size = stream->position;
}

/* As in glibc, a seek past the end adds zeros. */
static bool move_memory_stream(struct memory_stream *stream, size_t position) {
  if (position >= PTRDIFF_MAX || !reserve_text(&stream->text, &stream->capacity, position + 1))
    return false;
  if (position >= stream->length) {
    memset(stream->text + stream->length, 0, position - stream->length + 1);
    stream->length = position;
  }
  stream->position = position;
  show_memory_stream(stream);
  return true;
}

static ssize_t write_memory_stream(void *cookie, const char *bytes, size_t size) {
  struct memory_stream *stream = cookie;
  size_t start = stream->position;
  if (!move_memory_stream(stream, start + size))
    return 0;
  memcpy(stream->text + start, bytes, size);
  return (ssize_t)size;
}

static int seek_memory_stream(void *cookie, int64_t *offset, int whence) {
  struct memory_stream *stream = cookie;
  if (whence != SEEK_SET)
    *offset += (int64_t)(whence == SEEK_CUR ? stream->position : stream->length);
  if (*offset < 0 || *offset >= PTRDIFF_MAX) {
    errno = EINVAL;
    return -1;
  }
  return move_memory_stream(stream, (size_t)*offset) ? 0 : -1;
}

static int close_memory_stream(void *cookie) {
  struct memory_stream *stream = cookie;
  stream->text[stream->position] = '\0';
  show_memory_stream(stream);
  free(stream);
  return 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the stream writes to size later */
REPLACEMENT FILE *accgo1_managed_open_memstream(char **text, size_t *size) {
  struct memory_stream *stream = malloc(sizeof *stream);
  if (!stream)
    return NULL;
  *stream = (struct memory_stream){.shown_text = text, .shown_size = size};
  cookie_io_functions_t functions = {
      .write = write_memory_stream, .seek = seek_memory_stream, .close = close_memory_stream};
  FILE *file = move_memory_stream(stream, 0) ? fopencookie(stream, "w", functions) : NULL;
  if (!file) {
    accgo1_managed_free(stream->text);
    free(stream);
  }
  return file;
}
