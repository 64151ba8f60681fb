/* Tools and their callbacks (sections 5.3 to 5.5). */
#ifndef ACCGO_CALLBACKS_H
#define ACCGO_CALLBACKS_H

#include "base.h"

/* Calls acc_register_library in the program, and in each library of ACC_PROFLIB. */
void load_tools(void);

void call_callbacks(acc_callback_info *info, acc_event_info *event, acc_api_info *api);

#endif
