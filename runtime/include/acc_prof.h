/* The name that acc_callback.h had in earlier versions of OpenACC. */
#include "acc_callback.h"
