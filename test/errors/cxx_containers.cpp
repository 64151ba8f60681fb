// flags: -acc=sim
#include <memory>
#include <vector>

void use(double *);

void clauses(std::vector<bool> &flags, std::vector<double> &values) {
#pragma acc serial copy(flags[0:8]) // ERROR "bits"
  flags[0] = true;
#pragma acc host_data use_device(values) // ERROR "pointer"
  use(values.data());
}

void no_length(std::unique_ptr<double[]> &owner) {
#pragma acc serial copyout(owner) // ERROR "section"
  owner[0] = 1;
}
