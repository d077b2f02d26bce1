CFLAGS ?= -O2

program: main.o shapes.o
	$(CC) $(CFLAGS) $(LDFLAGS) $^ -o $@
