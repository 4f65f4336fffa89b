#include "command/jobs.h"

#include "support/memory.h"
#include "system/files.h"
#include "system/lists.h"
#include "system/run.h"

#include <stdio.h>
#include <stdlib.h>

/* Each word follows a space and is in quotes, where a backslash escapes. */
static cc_words read_job(char **cursor)
{
    cc_words job = {0};
    char *in = *cursor;
    while (cxx_after(in, " \"")) {
        char *word = in, *out = word;
        for (in += 2; *in && *in != '"'; in++) {
            in += *in == '\\' && in[1];
            *out++ = *in;
        }
        in += *in != '\0';
        *out = '\0';
        cc_words_add(&job, word);
    }
    *cursor = in;
    return job;
}

/* The driver names its temporary files, and the jobs make them. */
static int ask_driver(cc_words clang, const char *log)
{
    cc_words command = {0};
    cxx_add_all(&command, clang.words);
    cxx_insert(&command, 1, CXX_LIST("-###"));
    const char *folder = getenv("TMPDIR");
    folder = folder ? CC_FORMAT("%s", folder) : NULL;
    setenv("TMPDIR", cxx_scratch(""), true);
    int status = cxx_run(command, (cxx_streams){.log = log, .output = "/dev/null"});
    if (folder)
        setenv("TMPDIR", folder, true);
    else
        unsetenv("TMPDIR");
    return status;
}

cxx_jobs cxx_plan(cc_words clang, bool is_verbose)
{
    cxx_jobs jobs = {0};
    const char *log = cxx_scratch("plan");
    if (ask_driver(clang, log) != 0)
        return jobs;

    fx_buffer messages = {0};
    for (char *at = cxx_read(log).data; at && *at;) {
        if (cxx_after(at, " \"")) {
            jobs.at = cc_allocated(reallocarray(jobs.at, jobs.count + 1, sizeof *jobs.at));
            jobs.at[jobs.count++] = read_job(&at);
        }
        const char *line = strsep(&at, "\n");
        if (strstr(line, "warning: ") || strstr(line, "note: ") ||
            (is_verbose && *line && *line != ' '))
            fx_buffer_format(&messages, "%s\n", line);
    }
    if (jobs.count > 0)
        fputs(fx_buffer_text(&messages), stderr);
    fx_buffer_free(&messages);
    return jobs;
}
