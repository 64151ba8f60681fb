#include "thread.h"

#include <signal.h>
#include <sys/resource.h>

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
  return error;
}

void recursive_mutex_init(pthread_mutex_t *mutex) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(mutex, &attributes);
  pthread_mutexattr_destroy(&attributes);
}
