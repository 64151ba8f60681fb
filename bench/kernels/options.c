/* Black-Scholes prices, through routines that call exp and log. */
#include "../kernel.h"

#include <math.h>

static int count;
static double *spots, *strikes, *terms, *prices;

void set_up(void) {
  count = opaque(200000);
  spots = random_doubles(count, 5, 30), strikes = random_doubles(count, 1, 100);
  terms = random_doubles(count, 0.25, 10), prices = allocate(count, sizeof *prices);
}

#ifdef _OPENMP
#pragma omp declare simd
#else
#pragma acc routine seq
#endif
static double normal_below(double d) {
  double k = 1 / (1 + 0.2316419 * fabs(d));
  double series =
      k *
      (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
  double tail = 0.3989422804014327 * exp(-0.5 * d * d) * series;
  if (d > 0)
    return 1 - tail;
  return tail;
}

#ifdef _OPENMP
#pragma omp declare simd uniform(rate, sigma)
#else
#pragma acc routine seq
#endif
static double call_price(double spot, double strike, double years, double rate, double sigma) {
  double spread = sigma * sqrt(years);
  double d = (log(spot / strike) + (rate + 0.5 * sigma * sigma) * years) / spread;
  return spot * normal_below(d) - strike * exp(-rate * years) * normal_below(d - spread);
}

static void price_all(int n, const double *spot, const double *strike, const double *years,
                      double *restrict price) {
#ifdef _OPENMP
#pragma omp parallel for simd
#else
#pragma acc parallel loop copyin(spot[0 : n], strike[0 : n], years[0 : n]) copyout(price[0 : n])
#endif
  for (int i = 0; i < n; i++)
    price[i] = call_price(spot[i], strike[i], years[i], 0.02, 0.3);
}

void run(void) { price_all(count, spots, strikes, terms, prices); }

double checksum(void) { return digest_doubles(prices, count); }
