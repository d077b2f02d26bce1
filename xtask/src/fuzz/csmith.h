/* A small stand-in for Csmith's runtime, whose CRC tables would outweigh the programs. */
#include <limits.h>
#include <stdint.h>

int printf(const char *, ...);

static uint64_t crc32_context;

#define platform_main_begin()
#define crc32_gentab()
#define transparent_crc(value, name, verbose) (crc32_context = crc32_context * 1000003 + (uint64_t)(value))
#define platform_main_end(checksum, verbose) printf("%016llx\n", (unsigned long long)(checksum))

/* What the functions of safe_math.h expect. */
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
