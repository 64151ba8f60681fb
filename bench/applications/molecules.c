/* Lennard-Jones forces from neighbour lists, over an array of structs. */
#include "../kernel.h"

enum { MOST_NEIGHBOURS = 128 };

struct atom {
  double x, y, z;
  double fx, fy, fz;
  int type;
};

struct potential {
  double cutoff2, sigma6, epsilon;
};

static int count, *lengths, *lists;
static struct atom *atoms;
static struct potential potential;
static double energy;

static void list_neighbours(int i, int reach) {
  for (int j = i < reach ? 0 : i - reach; j < count && j <= i + reach; j++) {
    double dx = atoms[i].x - atoms[j].x, dy = atoms[i].y - atoms[j].y, dz = atoms[i].z - atoms[j].z;
    if (j != i && dx * dx + dy * dy + dz * dz < 2.8 * 2.8 && lengths[i] < MOST_NEIGHBOURS)
      lists[i * MOST_NEIGHBOURS + lengths[i]++] = j;
  }
}

void set_up(void) {
  int side = opaque(20);
  count = side * side * side;
  potential = (struct potential){2.5 * 2.5, opaque(1), opaque(1)};
  atoms = allocate(count, sizeof *atoms);
  for (int i = 0; i < count; i++) {
    int column = i % side, row = i / side % side, layer = i / side / side;
    atoms[i].x = 1.06 * column + 0.2 * next_random();
    atoms[i].y = 1.06 * row + 0.2 * next_random();
    atoms[i].z = 1.06 * layer + 0.2 * next_random();
  }
  lengths = allocate(count, sizeof *lengths);
  lists = allocate((size_t)count * MOST_NEIGHBOURS, sizeof *lists);
  for (int i = 0; i < count; i++)
    list_neighbours(i, 3 * side * side);
}

static double forces(int n, struct atom *atom, const int *length, const int *list,
                     struct potential p) {
  double total = 0;
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : total)
#else
#pragma acc parallel loop reduction(+ : total) copy(atom[0 : n])                                   \
    copyin(length[0 : n], list[0 : n * MOST_NEIGHBOURS])
#endif
  for (int i = 0; i < n; i++) {
    double fx = 0, fy = 0, fz = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : fx, fy, fz, total)
#else
#pragma acc loop reduction(+ : fx, fy, fz, total)
#endif
    for (int k = 0; k < length[i]; k++) {
      int j = list[i * MOST_NEIGHBOURS + k];
      double dx = atom[i].x - atom[j].x, dy = atom[i].y - atom[j].y, dz = atom[i].z - atom[j].z;
      double r2 = dx * dx + dy * dy + dz * dz;
      if (r2 < p.cutoff2) {
        double inverse2 = 1 / r2, s6 = p.sigma6 * inverse2 * inverse2 * inverse2;
        double force = 48 * p.epsilon * s6 * (s6 - 0.5) * inverse2;
        fx += force * dx, fy += force * dy, fz += force * dz;
        total += 2 * p.epsilon * s6 * (s6 - 1);
      }
    }
    atom[i].fx = fx, atom[i].fy = fy, atom[i].fz = fz;
  }
  return total;
}

void run(void) { energy = forces(count, atoms, lengths, lists, potential); }

double checksum(void) {
  double sum = energy;
  for (int i = 0; i < count; i++)
    sum += digest_doubles((double[]){atoms[i].fx, atoms[i].fy, atoms[i].fz}, 3);
  return sum;
}
