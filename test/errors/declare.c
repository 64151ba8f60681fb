// Restrictions on the declare directive (2.13).
int first[4], second[4], third[4], twice[4];
struct {
  int member;
} record;

#pragma acc declare copy(first) // ERROR "copy"
#pragma acc declare copyout(second) // ERROR "copyout"
#pragma acc declare present(third) // ERROR "present"
#pragma acc declare create(record.member) // ERROR
#pragma acc declare create(later) // ERROR "later"
#pragma acc declare create(twice)
#pragma acc declare link(twice) // ERROR "twice"
int later;

void in_a_function(void) {
  extern int outside[4], linked[4];
  int local[4], other[4];
#pragma acc declare copy(outside) // ERROR "outside"
#pragma acc declare link(linked)
#pragma acc declare link(local) // ERROR "local"
#pragma acc declare create(other) async // ERROR "async"
}
