#include "fortran.h"

#include <inttypes.h>

enum { MAX_RANK = 15, MAX_ARRAYS = 512 };

/* The arrays that directives have used lately. One may have other bounds under another name. */
static struct array {
  const char *name, *first;
  int64_t rank, lowers[MAX_RANK], strides[MAX_RANK];
} arrays[MAX_ARRAYS];

static struct array *find_array(const char *name, const char *first) {
  for (struct array *array = arrays; array < arrays + MAX_ARRAYS && array->name; array++)
    if (array->first == first && (!name || array->name == name))
      return array;
  return NULL;
}

void check_dimension(const char *name, const char *first, int64_t index, int64_t lower, int64_t stride) {
  static size_t count;
  checker_enter();
  name = intern(name);
  struct array *array = find_array(name, first);
  if (!array) {
    array = &arrays[count++ % MAX_ARRAYS];
    *array = (struct array){.name = name, .first = first};
  }
  array->rank = index + 1;
  array->lowers[index] = lower;
  array->strides[index] = stride;
  checker_leave();
}

bool is_in_fortran(location_t location) {
  const char *extension = locations[location].file ? strrchr(locations[location].file, '.') : NULL;
  return extension && (extension[1] == 'f' || extension[1] == 'F');
}

/* Rounds so that the remainder has the sign of the faster dimension's stride. */
static int64_t steps_in(int64_t offset, int64_t stride, int64_t faster_stride) {
  int64_t steps = offset / stride, remainder = offset % stride;
  if (remainder != 0 && (remainder < 0) != (faster_stride < 0))
    steps += (remainder < 0) == (stride < 0) ? 1 : -1;
  return steps;
}

bool add_fortran_subscripts(struct message *message, const char *name, const struct label *label, int64_t *offset) {
  const char *first = label->base;
  const struct array *array = find_array(intern(name), first);
  /* The copies that a clause makes have its line in place of an address. */
  if (!array && label->site)
    array = find_array(intern(name), (const char *)(intptr_t)locations[label->site].line);
  array = array ? array : find_array(NULL, first);
  if (!array)
    return false;
  int64_t subscripts[MAX_RANK] = {0};
  for (int64_t i = array->rank - 1; i >= 0; i--) {
    int64_t stride = array->strides[i], steps = stride ? steps_in(*offset, stride, i ? array->strides[i - 1] : 1) : 0;
    subscripts[i] = array->lowers[i] + steps;
    *offset -= steps * stride;
  }
  for (int64_t i = 0; i < array->rank; i++)
    message_add(message, "%s%" PRId64, i ? "," : "(", subscripts[i]);
  message_add(message, ")");
  return true;
}

static void replace_all(struct message *message, const char *old, const char *new) {
  struct message result = {0};
  const char *rest = message->text;
  for (const char *found; (found = strstr(rest, old)); rest = found + strlen(old))
    message_add(&result, "%.*s%s", (int)(found - rest), rest, new);
  message_add(&result, "%s", rest);
  *message = result;
}

void spell_for_fortran(struct message *message, const char *variable) {
  /* An update may belong in a procedure that has its own name for the variable. */
  struct message renamed = {0}, section = {0};
  message_add(&renamed, "self(<local name of %s>)", variable);
  replace_all(message, "self(<section>)", renamed.text);
  renamed = (struct message){0};
  message_add(&renamed, "device(<local name of %s>)", variable);
  replace_all(message, "device(<section>)", renamed.text);
  message_add(&section, "%s(<bounds>)", variable);
  replace_all(message, "<section>", section.text);
  replace_all(message, "'#pragma acc ", "'!$acc ");
  replace_all(message, "[<start>:<length>]", "(<first>:<last>)");
}
