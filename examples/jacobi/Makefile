# CC=accgo-cc make && ./jacobi
CFLAGS ?= -O3 -march=native -Wall -Wextra
LDLIBS += -lm

jacobi: main.o solve.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

main.o solve.o: solve.h

clean:
	$(RM) jacobi *.o

.PHONY: clean
