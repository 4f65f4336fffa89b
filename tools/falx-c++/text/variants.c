#include "text/variants.h"

#include <stdbool.h>
#include <string.h>

/* The preprocessor writes a pragma with single spaces, at the start of a line. */
#define BEGIN "\n#pragma omp begin declare variant"
#define END "\n#pragma omp end declare variant"

void cxx_erase_variants(char *text)
{
    for (char *line = text; (line = strstr(line, BEGIN));) {
        size_t depth = 0;
        do {
            depth += strncmp(line, BEGIN, strlen(BEGIN)) == 0;
            depth -= strncmp(line, END, strlen(END)) == 0;
            char *next = strchrnul(line + 1, '\n');
            bool is_directive = line[1] == '#';
            if (!is_directive)
                memset(line + 1, ' ', (size_t)(next - line - 1));
            line = next;
        } while (depth > 0 && *line);
    }
}
