// Directives where they may not stand.
int global[4];

#pragma acc update self(global) // WARNING "update"
#pragma acc wait // ERROR "wait"

struct holder {
#pragma acc enter data copyin(global) // ERROR
  int member;
};

void in_place_of_a_statement(int n) {
  if (n)
#pragma acc update self(global) // ERROR "update"
    n++;
  while (n--)
#pragma acc update device(global) // ERROR "update"
    ;
}

void host_only(void) {
#pragma acc parallel
  {
#pragma acc init // ERROR "init"
#pragma acc shutdown // ERROR "shutdown"
#pragma acc set device_num(0) // ERROR "set"
#pragma acc update self(global) // ERROR "update"
#pragma acc enter data copyin(global) // ERROR "enter data"
    global[0] = 0;
  }
}
