/* The command uses only the public interface, so it has these of its own. */
#ifndef CLI_COMMON_MACROS_H
#define CLI_COMMON_MACROS_H

#define CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CLI_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

#endif
