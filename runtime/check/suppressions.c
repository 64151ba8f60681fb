#include "suppressions.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

static const char suppression_blanks[] = " \t\r\n";

static struct suppression {
  struct suppression *next;
  const char *kind;              /* a glob */
  const char *place;             /* a glob for a file or a function, or null for anywhere */
  int64_t first_line, last_line; /* 0 if the place has no lines */
} *suppressions;

static bool matches_glob(const char *glob, const char *text) { return text && fnmatch(glob, text, 0) == 0; }

/* The glob may leave out leading folders, since those depend on where the compiler was run. */
static bool matches_file(const char *glob, const char *file) {
  while (file && !matches_glob(glob, file)) {
    const char *slash = strchr(file, '/');
    file = slash ? slash + 1 : NULL;
  }
  return file != NULL;
}

static bool matches_place(const struct suppression *rule, const struct location *location, const char *function) {
  if (!rule->place)
    return true;
  if (rule->first_line > 0)
    return rule->first_line <= location->line && location->line <= rule->last_line &&
           matches_file(rule->place, location->file);
  return matches_file(rule->place, location->file) || matches_glob(rule->place, location->function) ||
         matches_glob(rule->place, function);
}

bool is_suppressed(enum fault_kind kind, const struct location *location, const char *construct_function) {
  for (const struct suppression *rule = suppressions; rule; rule = rule->next)
    if (matches_glob(rule->kind, fault_names[kind]) && matches_place(rule, location, construct_function))
      return true;
  return false;
}

static void check_suppressed_kind(const struct accgo_site *site, const char *glob) {
  struct message kinds = {0};
  for (int kind = 0; kind < FAULT_KIND_COUNT; kind++) {
    if (matches_glob(glob, fault_names[kind]))
      return;
    message_add(&kinds, "%s, ", fault_names[kind]);
  }
  fail(site, acc_error_invalid_argument, "'%s' is not a kind of fault: a suppression starts with one of %sor * for any",
       glob, kinds.text);
}

/* Reads the "12" or "12-20" after the colon of a place. */
static void parse_suppressed_lines(const struct accgo_site *site, struct suppression *rule, const char *text) {
  char *end;
  rule->first_line = rule->last_line = strtoll(text, &end, 10);
  if (*end == '-')
    rule->last_line = strtoll(end + 1, &end, 10);
  if (*end || rule->first_line <= 0 || rule->last_line < rule->first_line)
    fail(site, acc_error_invalid_argument, "'%s' is not a line number, or a range such as 12-20", text);
}

/* Removes a comment, and the blanks at both ends. */
static char *trim_suppression(char *line) {
  size_t length = 0;
  while (line[length] && !(line[length] == '#' && (length == 0 || strchr(suppression_blanks, line[length - 1]))))
    length++;
  while (length > 0 && strchr(suppression_blanks, line[length - 1]))
    length--;
  line[length] = '\0';
  return line + strspn(line, suppression_blanks);
}

/* Ends the first word of some text, and returns the start of the next. */
static char *cut_word(char *text) {
  char *end = text + strcspn(text, suppression_blanks), *next = end + strspn(end, suppression_blanks);
  *end = '\0';
  return next;
}

static void parse_suppression(const struct accgo_site *site, char *line) {
  char *kind = trim_suppression(line);
  if (!*kind)
    return;
  char *place = cut_word(kind), *rest = cut_word(place), *colon = strrchr(place, ':');
  check_suppressed_kind(site, kind);
  if (*rest)
    fail(site, acc_error_invalid_argument, "'%s' follows the place: give one to a line, with ? for a blank in a name",
         rest);
  if (colon == place)
    fail(site, acc_error_invalid_argument, "'%s' has no file before its line", place);
  struct suppression *rule = allocate_record(sizeof *rule);
  if (colon) {
    *colon = '\0';
    parse_suppressed_lines(site, rule, colon + 1);
  }
  if (strncmp(place, "./", 2) == 0)
    place += 2;
  rule->kind = intern(kind);
  rule->place = *place ? intern(place) : NULL;
  rule->next = suppressions;
  suppressions = rule;
}

static _Noreturn void fail_to_read_suppressions(const char *path) {
  fail(NULL, acc_error_invalid_argument, "ACCGO_SUPPRESSIONS names '%s', which cannot be read: %s", path,
       strerror(errno));
}

void suppressions_load(void) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  const char *path = getenv("ACCGO_SUPPRESSIONS");
  if (!path || !*path)
    return;
  int saved = errno;
  FILE *file = fopen(path, "re");
  if (!file)
    fail_to_read_suppressions(path);
  struct accgo_site site = {.file = path, .function = "", .name = "suppression"};
  char *line = NULL;
  size_t capacity = 0;
  for (ssize_t length = getline(&line, &capacity, file); length >= 0; length = getline(&line, &capacity, file)) {
    site.line++;
    if (strlen(line) != (size_t)length)
      fail(&site, acc_error_invalid_argument, "this file of suppressions is not text in UTF-8");
    bool has_mark = strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0;
    parse_suppression(&site, has_mark ? line + strlen(byte_order_mark) : line);
  }
  if (ferror(file))
    fail_to_read_suppressions(path);
  free(line);
  fclose(file);
  errno = saved;
}
