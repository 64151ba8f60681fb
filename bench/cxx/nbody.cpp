// All-pairs gravity, with operators on vectors and a loop that takes a lambda.
extern "C" {
#include "../kernel.h"
}

#include <cmath>
#include <vector>

template <class Real> struct Vector {
  Real x = 0, y = 0, z = 0;

  Vector operator-(const Vector &o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vector operator*(Real factor) const { return {x * factor, y * factor, z * factor}; }
  void operator+=(const Vector &o) { x += o.x, y += o.y, z += o.z; }
  Real norm() const { return x * x + y * y + z * z; }
};

struct Body {
  Vector<float> place;
  float mass;
};

template <class Function> static void forall(int n, Function function) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    function(i);
}

static std::vector<Body> bodies;
static std::vector<float> forces;

void set_up() {
  size_t count = opaque(3000);
  Body *first = reinterpret_cast<Body *>(random_floats(4 * count, 0.1f, 1));
  bodies.assign(first, first + count);
  forces.resize(3 * count);
}

void run() {
  int n = int(bodies.size());
  forall(n, [n](int i) {
    Vector<float> force;
    for (const Body &other : bodies) {
      Vector<float> distance = other.place - bodies[i].place;
      float inverse = 1 / std::sqrt(distance.norm() + 1e-3f);
      force += distance * (other.mass * inverse * inverse * inverse);
    }
    forces[i] = force.x, forces[n + i] = force.y, forces[2 * n + i] = force.z;
  });
}

double checksum() { return digest_floats(forces.data(), forces.size()); }
