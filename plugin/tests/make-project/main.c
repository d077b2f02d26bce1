#include <stdio.h>

int area(int is_large);

int main(int argc, char **argv) {
  printf("%d %d\n", area(argc > 1), area(argc == 1));
}
