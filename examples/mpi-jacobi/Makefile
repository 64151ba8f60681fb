# OMPI_CC=accgo-cc make && mpirun -n 2 ./mpi-jacobi
CC = mpicc
CFLAGS ?= -O3 -Wall -Wextra
LDLIBS += -lm

mpi-jacobi: mpi-jacobi.c

clean:
	$(RM) mpi-jacobi

.PHONY: clean
