# CXX=accgo-c++ make && ./waves
CXXFLAGS ?= -O2 -std=c++17 -Wall -Wextra

waves: waves.cpp

clean:
	$(RM) waves

.PHONY: clean
