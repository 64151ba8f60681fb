// Runs functions that must stop the program, each in a process of its own. Before it goes wrong, a
// function says what the message must contain.
#ifndef STOPS_H
#define STOPS_H

#include "check.h"
#include <acc_callback.h>
#include <openacc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

// Shared with the child.
static struct {
  int count;
  char texts[8][200];
} *stop_message;

#define WILL_SAY(...) \
  snprintf(stop_message->texts[stop_message->count++], sizeof stop_message->texts[0], __VA_ARGS__)
#define WILL_NAME_NEXT_LINE() WILL_SAY("%s:%d", __FILE_NAME__, __LINE__ + 1)
#define WILL_REPORT(code) \
  (acc_callback_register(acc_ev_error, print_error_code, acc_reg), WILL_SAY("<code %d>", code))
#define CHECK_STOPS(function) check_stops(#function, function)

static inline void print_error_code(acc_callback_info *info, acc_event_info *event,
                                    acc_api_info *api) {
  (void)info, (void)api;
  fprintf(stderr, "<code %d>\n", (int)((acc_error_event_info *)event)->error_code);
}

// Returns the wait status, and leaves standard error in output.
static inline int run_in_child(void (*function)(void), char *output, size_t size) {
  FILE *errors = tmpfile();
  if (!errors)
    abort();
  int status = -1;
  pid_t child = fork();
  if (child == 0) {
    dup2(fileno(errors), STDERR_FILENO);
    function();
    _exit(0);
  }
  waitpid(child, &status, 0);
  fseek(errors, 0, SEEK_SET);
  output[fread(output, 1, size - 1, errors)] = '\0';
  fclose(errors);
  return status;
}

static inline void check_stops(const char *name, void (*function)(void)) {
  char output[8192];
  int before = check_failures;
  stop_message =
      mmap(NULL, sizeof *stop_message, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  int status = run_in_child(function, output, sizeof output);
  CHECK_EQ(WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), 1);
  CHECK(stop_message->count > 0);
  for (int i = 0; i < stop_message->count; i++)
    if (!strstr(output, stop_message->texts[i])) {
      fprintf(stderr, "the message lacks \"%s\"\n", stop_message->texts[i]);
      check_failures++;
    }
  if (check_failures != before)
    fprintf(stderr, "  in %s, which printed:\n%s\n", name, output);
  munmap(stop_message, sizeof *stop_message);
}

#endif
