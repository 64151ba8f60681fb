# CC=accgo-cc make && ./particles
CFLAGS ?= -O2 -Wall -Wextra
LDLIBS += -lm

objects = main.o cloud.o gravity.o

particles: $(objects)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(objects): cloud.h gravity.h vector.h

clean:
	$(RM) particles $(objects)

.PHONY: clean
