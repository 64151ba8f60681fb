struct Vector {
  double x, y, z;
  double operator[](int i) const { return (&x)[i]; }
  double *raw() const { return const_cast<double *>(&x); }
  double *raw_from_elsewhere() const;
};
