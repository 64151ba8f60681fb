#include "environment.h"
#include "error.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool environment_word(const char *name, struct setting *setting) {
  const char *value = getenv(name);
  if (!value)
    return false;
  while (isspace((unsigned char)*value))
    value++;
  size_t length = strlen(value);
  while (length > 0 && isspace((unsigned char)value[length - 1]))
    length--;
  length = MINIMUM(length, sizeof setting->text - 1);
  for (size_t i = 0; i < length; i++) /* tolower would follow the program's locale */
    setting->text[i] = (char)(value[i] >= 'A' && value[i] <= 'Z' ? value[i] + 'a' - 'A' : value[i]);
  setting->text[length] = '\0';
  return length > 0;
}

int environment_number(const char *name, int least, int most, int if_unset) {
  struct setting setting;
  if (!environment_word(name, &setting))
    return if_unset;
  char *end;
  long long number = strtoll(setting.text, &end, 10);
  if (*end || number < least || number > most)
    fail(NULL, acc_error_invalid_argument, "%s is '%s', but must be a number from %d to %d", name, setting.text, least,
         most);
  return (int)number;
}

size_t environment_size(const char *name, size_t if_unset) {
  static const char units[] = "kmg";
  struct setting setting;
  if (!environment_word(name, &setting))
    return if_unset;
  char *end;
  errno = 0;
  unsigned long long number = strtoull(setting.text, &end, 10);
  const char *unit = *end ? strchr(units, *end) : NULL;
  int shift = unit ? 10 * (int)(unit - units + 1) : 0;
  const char *rest = unit ? end + 1 : end;
  bool is_well_formed = isdigit((unsigned char)setting.text[0]) && *rest == '\0';
  bool is_too_large = errno != 0 || number > SIZE_MAX >> shift;
  if (!is_well_formed || is_too_large)
    fail(NULL, acc_error_invalid_argument, "%s is '%s', but must be a number of bytes, which may end in K, M or G",
         name, setting.text);
  return (size_t)number << shift;
}
