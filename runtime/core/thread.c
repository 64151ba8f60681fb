#include "thread.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local struct thread_state this_thread;

/* Code that fits the main thread's stack must fit ours. Untouched pages cost nothing. */
static size_t stack_size(void) {
  const rlim_t least = (rlim_t)64 << 20, most = (rlim_t)1 << 30;
  struct rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0)
    return least;
  return MINIMUM(MAXIMUM(limit.rlim_cur, least), most);
}

/* Signals sent to the process belong to the program's own threads. */
static void block_outside_signals(sigset_t *previous) {
  static const int own[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS, SIGPROF};
  sigset_t blocked;
  sigfillset(&blocked);
  for (size_t i = 0; i < COUNT_OF(own); i++)
    sigdelset(&blocked, own[i]);
  pthread_sigmask(SIG_SETMASK, &blocked, previous);
}

static atomic_int own_threads;

int thread_start(void *(*body)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, stack_size());
  sigset_t signals;
  block_outside_signals(&signals);
  pthread_t thread;
  int error = pthread_create(&thread, &attributes, body, argument);
  pthread_sigmask(SIG_SETMASK, &signals, NULL);
  pthread_attr_destroy(&attributes);
  if (error == 0)
    own_threads++;
  return error;
}

/* The process's threads, less a main thread that has ended, or 0 if the system does not tell. */
static int living_threads(void) {
  FILE *status = fopen("/proc/self/status", "re");
  if (!status)
    return 0;
  int threads = 0;
  bool main_has_ended = false;
  for (char line[256]; fgets(line, sizeof line, status);) {
    main_has_ended |= strncmp(line, "State:\tZ", 8) == 0;
    if (strncmp(line, "Threads:", 8) == 0)
      threads = (int)strtol(line + 8, NULL, 10) - main_has_ended;
  }
  fclose(status);
  return threads;
}

/* Runs after the main thread's pthread_exit, and ends the process when only the runtime's threads are left. */
static void *exit_when_alone(void *unused) {
  for (;;) {
    int own = own_threads, living = living_threads();
    if (living == 0) {
      own_threads--;
      return unused;
    }
    if (living == own)
      exit(0);
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
  }
}

static pthread_key_t main_key;

static void main_thread_ends(void *unused) { thread_start(exit_when_alone, unused); }

static void create_main_key(void) { pthread_key_create(&main_key, main_thread_ends); }

void threads_begin(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  own_threads = 0;
  if (syscall(SYS_gettid) == getpid()) {
    pthread_once(&once, create_main_key);
    pthread_setspecific(main_key, &main_key);
  }
}

void recursive_mutex_init(pthread_mutex_t *mutex) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(mutex, &attributes);
  pthread_mutexattr_destroy(&attributes);
}
