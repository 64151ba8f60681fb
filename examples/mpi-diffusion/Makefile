# FC=accgo-fc make && mpirun -n 2 ./mpi-diffusion
FFLAGS ?= -O2
MPI_FOLDERS := $(shell mpif90 --showme:incdirs)
MPI_LIBRARIES := $(shell mpif90 --showme:link)

mpi-diffusion: mpi-diffusion.f90 mpi.o
	$(FC) $(FFLAGS) $(LDFLAGS) $^ $(MPI_LIBRARIES) -o $@

# Flang cannot read the mpi.mod that gfortran made, nor the 128-bit reals of Open MPI's mpif-sizeof.h.
mpi.o:
	sed /mpif-sizeof/d $(firstword $(wildcard $(MPI_FOLDERS:%=%/mpif.h))) > mpif.h
	printf "module mpi\ninclude 'mpif.h'\nend module\n" > mpi.f90
	$(FC) $(MPI_FOLDERS:%=-I%) -c mpi.f90

clean:
	$(RM) mpi-diffusion mpi.o mpi.mod mpi.f90 mpif.h

.PHONY: clean
