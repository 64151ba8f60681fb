void queue_counting(int *counts, int length, int regions) {
  for (int n = 0; n < regions; n++) {
#pragma acc parallel loop present(counts[0:length]) async(1)
    for (int i = 0; i < length; i++)
      counts[i]++;
  }
}
