// Restrictions on the routine directive and on calls (2.15.1).
int variable;
void plain(void);

#pragma acc routine(nowhere) seq // ERROR "nowhere"
#pragma acc routine(variable) seq // ERROR "variable"

#pragma acc routine seq // ERROR
int not_a_function;

#pragma acc routine gang seq // ERROR "seq"
void two_levels(void);

#pragma acc routine gang device_type(nvidia) worker // ERROR "worker"
void two_levels_on_one_device(void);

#pragma acc routine gang(dim:4) // ERROR "dim"
void fourth_dimension(void);

#pragma acc routine seq device_type(sim) nohost // ERROR "nohost"
void late_nohost(void);

#pragma acc routine seq bind(3) // ERROR
void bad_name(void);

#pragma acc routine worker
void conflicting(void);
#pragma acc routine(conflicting) vector // ERROR "conflicting"

#pragma acc routine seq bind(plain)
void bound(void);

#pragma acc routine seq bind(bound) // ERROR "bound"
void bound_twice(void);

#pragma acc routine seq bind("other") // ERROR
void bound(void) {}
