/* Finds the tools that want callbacks (section 5.3). */
#ifndef ACCGO_TOOLS_H
#define ACCGO_TOOLS_H

#include "base.h"

/* Calls acc_register_library in the program, and in each library of ACC_PROFLIB. */
void load_tools(void);

#endif
