#include "checker.h"

pthread_mutex_t checker_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
