#include <acc_prof.h>
#include <stdio.h>

static void print_function(acc_prof_info *info, acc_event_info *event, acc_api_info *api) {
  (void)event, (void)api;
  printf("the tool saw a region in %s\n", info->func_name);
}

void acc_register_library(acc_prof_reg add, acc_prof_reg remove, acc_prof_lookup_func lookup) {
  (void)remove, (void)lookup;
  add(acc_ev_compute_construct_start, print_function, acc_reg);
}
