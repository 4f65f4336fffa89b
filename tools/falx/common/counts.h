/* Numbers as people write them: 1000000, 1_000_000, 1e6 or 1.5e3. */
#ifndef CLI_COMMON_COUNTS_H
#define CLI_COMMON_COUNTS_H

#include <stdbool.h>
#include <stddef.h>

/* A copy without the spaces around it, and without a pair of brackets around all of it. */
char *cli_unwrap(const char *text);
/* A copy without the _ and ' that stand between digits. */
char *cli_join_digits(const char *text);
/* Whether it is like 16.000, which may be sixteen or sixteen thousand. */
bool cli_has_doubtful_point(const char *text);

/* These give NULL, or else what is wrong with the text. A single count may be hexadecimal, and may
 * have commas between its thousands. */
const char *cli_parse_count(const char *text, size_t *count);
/* Up to `most` counts, with commas, x, X or × between them. */
const char *cli_parse_sizes(const char *text, size_t most, size_t *sizes, size_t *count);

#endif
