/* The C library's other allocators, and its functions that return a block for the caller to free. */
#include "managed_library.h"

#include <dirent.h>
#include <errno.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>

void *move_to_managed(void *memory) {
  if (!memory)
    return NULL;
  int error = errno;
  size_t size = malloc_usable_size(memory);
  void *moved = accgo1_managed_realloc(memory, MAXIMUM(size, 1));
  errno = error;
  return moved ? moved : memory;
}

REPLACEMENT void *accgo1_managed_reallocarray(void *memory, size_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes)) {
    errno = ENOMEM;
    return NULL;
  }
  return accgo1_managed_realloc(memory, bytes);
}

/* As in glibc, the alignment is rounded up to a power of two. */
REPLACEMENT void *accgo1_managed_memalign(size_t alignment, size_t size) {
  size_t power = sizeof(void *);
  while (power && power < alignment)
    power *= 2;
  void *memory = NULL;
  int error = power ? accgo1_managed_posix_memalign(&memory, power, size) : EINVAL;
  if (error)
    errno = error;
  return memory;
}

REPLACEMENT void *accgo1_managed_valloc(size_t size) { return accgo1_managed_memalign((size_t)getpagesize(), size); }

REPLACEMENT void *accgo1_managed_pvalloc(size_t size) {
  size_t page = (size_t)getpagesize();
  return accgo1_managed_memalign(page, size > PTRDIFF_MAX ? size : (size + page - 1) & -page);
}

REPLACEMENT size_t accgo1_managed_malloc_usable_size(void *memory) {
  size_t size = accgo1_managed_size(memory);
  return size ? size : malloc_usable_size(memory);
}

REPLACEMENT char *accgo1_managed_strdup(const char *text) { return move_to_managed(strdup(text)); }

REPLACEMENT char *accgo1_managed_strndup(const char *text, size_t limit) {
  return move_to_managed(strndup(text, limit));
}

REPLACEMENT wchar_t *accgo1_managed_wcsdup(const wchar_t *text) { return move_to_managed(wcsdup(text)); }

REPLACEMENT char *accgo1_managed_realpath(const char *path, char *buffer) {
  return buffer ? realpath(path, buffer) : move_to_managed(realpath(path, NULL));
}

REPLACEMENT char *accgo1_managed_canonicalize_file_name(const char *path) {
  return move_to_managed(realpath(path, NULL));
}

REPLACEMENT char *accgo1_managed_getcwd(char *buffer, size_t size) {
  return buffer ? getcwd(buffer, size) : move_to_managed(getcwd(NULL, size));
}

REPLACEMENT char *accgo1_managed_get_current_dir_name(void) { return move_to_managed(get_current_dir_name()); }

/* The length is negative if there is no text. */
static int move_printed(char **text, int length) {
  if (length >= 0)
    *text = move_to_managed(*text);
  return length;
}

REPLACEMENT int accgo1_managed_vasprintf(char **text, const char *format, va_list arguments) {
  return move_printed(text, vasprintf(text, format, arguments));
}

REPLACEMENT int accgo1_managed_asprintf(char **text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(text, format, arguments);
  va_end(arguments);
  return move_printed(text, length);
}

/* The count is negative if there is no list. */
static int move_entries(void ***list, int count) {
  if (count < 0)
    return count;
  for (int i = 0; i < count; i++)
    (*list)[i] = move_to_managed((*list)[i]);
  *list = (void **)move_to_managed((void *)*list);
  return count;
}

typedef int entry_filter(const struct dirent *);
typedef int entry_order(const struct dirent **, const struct dirent **);

REPLACEMENT int accgo1_managed_scandir(const char *path, struct dirent ***list, entry_filter *keep,
                                       entry_order *order) {
  return move_entries((void ***)list, scandir(path, list, keep, order));
}

#ifdef __GLIBC__
REPLACEMENT int accgo1_managed_scandirat(int folder, const char *path, struct dirent ***list, entry_filter *keep,
                                         entry_order *order) {
  return move_entries((void ***)list, scandirat(folder, path, list, keep, order));
}

typedef int entry64_filter(const struct dirent64 *);
typedef int entry64_order(const struct dirent64 **, const struct dirent64 **);

REPLACEMENT int accgo1_managed_scandir64(const char *path, struct dirent64 ***list, entry64_filter *keep,
                                         entry64_order *order) {
  return move_entries((void ***)list, scandir64(path, list, keep, order));
}

REPLACEMENT int accgo1_managed_scandirat64(int folder, const char *path, struct dirent64 ***list, entry64_filter *keep,
                                           entry64_order *order) {
  return move_entries((void ***)list, scandirat64(folder, path, list, keep, order));
}

/* What _FORTIFY_SOURCE makes of the functions above. */
char *__getcwd_chk(char *buffer, size_t size, size_t room);
char *__realpath_chk(const char *path, char *buffer, size_t room);
int __vasprintf_chk(char **text, int level, const char *format, va_list arguments);

REPLACEMENT char *accgo1_managed_getcwd_chk(char *buffer, size_t size, size_t room) {
  return buffer ? __getcwd_chk(buffer, size, room) : move_to_managed(getcwd(NULL, size));
}

REPLACEMENT char *accgo1_managed_realpath_chk(const char *path, char *buffer, size_t room) {
  return buffer ? __realpath_chk(path, buffer, room) : move_to_managed(realpath(path, NULL));
}

REPLACEMENT int accgo1_managed_vasprintf_chk(char **text, int level, const char *format, va_list arguments) {
  return move_printed(text, __vasprintf_chk(text, level, format, arguments));
}

REPLACEMENT int accgo1_managed_asprintf_chk(char **text, int level, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = __vasprintf_chk(text, level, format, arguments);
  va_end(arguments);
  return move_printed(text, length);
}
#endif
