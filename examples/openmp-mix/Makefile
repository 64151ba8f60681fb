# CC=accgo-cc make && LIBOMPTARGET_INFO=32 ./mix
CFLAGS ?= -O2 -Wall -Wextra
TARGET ?= x86_64-pc-linux-gnu

mix: mix.c
	$(CC) $(CFLAGS) -acc=omptarget -fopenmp -fopenmp-targets=$(TARGET) $< -o $@

clean:
	$(RM) mix

.PHONY: clean
