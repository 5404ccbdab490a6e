CFLAGS = -O2 -Wall

app: main.o filter.o
	$(CC) -o $@ $^

main.o filter.o: filter.h
