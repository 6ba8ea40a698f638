# An ordinary Makefile, which knows nothing of Hedron:
#
#     make CC=hedron-cc
#     make CC=hedron-cc CFLAGS="-O3 -march=native -flto=thin"

CFLAGS = -O3 -march=native
objects = main.o gram.o

gram: $(objects)
	$(CC) $(CFLAGS) $(objects) -o $@

%.o: %.c
	$(CC) $(CFLAGS) -MMD -c $< -o $@

clean:
	rm -f gram $(objects) $(objects:.o=.d)

.PHONY: clean
-include $(objects:.o=.d)
