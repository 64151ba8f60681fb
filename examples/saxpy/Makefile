# CC=accgo-cc make && ./saxpy
CFLAGS ?= -O2 -Wall -Wextra

saxpy: saxpy.c

clean:
	$(RM) saxpy

.PHONY: clean
