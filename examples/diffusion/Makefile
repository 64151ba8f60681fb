# FC=accgo-fc make && ./diffusion
FFLAGS ?= -O2

diffusion: plate.o diffusion.o
	$(FC) $(FFLAGS) $(LDFLAGS) $^ -o $@

diffusion.o: plate.o

%.o: %.f90
	$(FC) $(FFLAGS) -c $<

clean:
	$(RM) diffusion *.o *.mod

.PHONY: clean
