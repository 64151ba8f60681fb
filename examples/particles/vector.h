#ifndef VECTOR_H
#define VECTOR_H

struct vector {
  double x, y, z;
};

/* Returns a + scale * b. */
#pragma acc routine seq
static inline struct vector add_scaled(struct vector a, double scale, struct vector b) {
  return (struct vector){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

#pragma acc routine seq
static inline double squared_length(struct vector a) { return a.x * a.x + a.y * a.y + a.z * a.z; }

#endif
