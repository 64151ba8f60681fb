// Where a loop with no gang clause may not leave the serial result in a gang's own variable, there is a warning.
void may_overlap(double *in, double *out) {
#pragma acc parallel num_gangs(4) copyin(in[0:64]) copy(out[0:64])
  {
    double copy[64];
#pragma acc loop vector // WARNING "declare the pointers 'restrict'"
    for (int i = 0; i < 64; i++)
      copy[i] = in[i];
#pragma acc loop gang
    for (int i = 0; i < 64; i++)
      out[i] = copy[63 - i];
  }
}

void never_overlap(double *restrict in, double *restrict out) {
#pragma acc parallel num_gangs(4) copyin(in[0:64]) copy(out[0:64])
  {
    double copy[64];
#pragma acc loop vector
    for (int i = 0; i < 64; i++)
      copy[i] = in[i];
#pragma acc loop gang
    for (int i = 0; i < 64; i++)
      out[i] = copy[63 - i];
  }
}

void scratch_is_read_later(double *out, int k) {
#pragma acc parallel num_gangs(4) copy(out[0:64])
  {
    double pair[2];
#pragma acc loop // WARNING "add 'private(pair)'"
    for (int i = 0; i < 64; i++) {
      pair[0] = i;
      pair[1] = -i;
      out[i] = pair[0] * pair[1];
    }
#pragma acc loop gang
    for (int i = 0; i < 64; i++)
      out[i] += pair[k];
  }
}

void scratch_is_set_again(double *out) {
  double square;
#pragma acc parallel num_gangs(4) copy(out[0:64]) private(square)
  {
#pragma acc loop
    for (int i = 0; i < 64; i++) {
      square = i * i;
      out[i] = square;
    }
#pragma acc loop
    for (int i = 0; i < 64; i++) {
      square = out[i] * out[i];
      out[i] = square;
    }
  }
}
