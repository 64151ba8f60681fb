/* Calls through pointers on sim. A pointer holds the host's address of a function, and is translated to the routine
 * that was built for sim. */
#include "../core/entry_points.h"
#include "../core/error.h"
#include "../core/process.h"

static pthread_rwlock_t targets_lock = PTHREAD_RWLOCK_INITIALIZER;
static struct accgo_targets *all_targets;

void rt_accgo1_add_targets(struct accgo_targets *targets) {
  pthread_rwlock_wrlock(&targets_lock);
  targets->next = all_targets;
  all_targets = targets;
  pthread_rwlock_unlock(&targets_lock);
}

void rt_accgo1_remove_targets(struct accgo_targets *targets) {
  if (process_is_exiting())
    return; /* later destructors may still run regions */
  pthread_rwlock_wrlock(&targets_lock);
  struct accgo_targets **link = &all_targets;
  while (*link && *link != targets)
    link = &(*link)->next;
  if (*link)
    *link = targets->next;
  pthread_rwlock_unlock(&targets_lock);
}

void *rt_accgo1_find_routine(const struct accgo_site *site, const void *function) {
  if (!function)
    fail(site, acc_error_execution, "the pointer that is called here is null");
  void *routine = NULL;
  pthread_rwlock_rdlock(&targets_lock);
  for (const struct accgo_targets *targets = all_targets; targets && !routine; targets = targets->next)
    for (int64_t i = 0; i < targets->count && !routine; i++)
      if (targets->pairs[i].function == function)
        routine = targets->pairs[i].routine;
  pthread_rwlock_unlock(&targets_lock);
  if (!routine)
    fail(site, acc_error_execution,
         "the pointer that is called here leads to a function with no code for the GPU: "
         "give its definition a 'routine' directive, or point to a routine that calls it");
  return routine;
}

/* The compiler could not warn, since it saw no region reach the routine. */
void rt_accgo1_host_only(const struct accgo_site *site, const char *problem) {
  static _Atomic(const struct accgo_site *) latest;
  if (atomic_exchange(&latest, site) != site)
    warn_at(site, acc_error_execution, "%s", problem);
}
