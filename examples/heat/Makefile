# CC=accgo-cc make && ./heat
CFLAGS ?= -O2 -Wall -Wextra

heat: heat.c

clean:
	$(RM) heat

.PHONY: clean
