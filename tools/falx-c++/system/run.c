#include "system/run.h"

#include "support/errors.h"
#include "support/memory.h"
#include "system/files.h"
#include "system/lists.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Linux takes 128 KiB in one word, and at least that much in all. */
    LONGEST_COMMAND = 96 * 1024,
    /* An embedded bundle is one word, and says nothing to a reader. */
    LONGEST_SHOWN_WORD = 2000
};

bool cxx_is_verbose;

/* In quotes if it needs them, as CMake reads the link's words from what -v prints. */
static void append_word(fx_buffer *text, const char *word, size_t length)
{
    bool is_plain = length > 0 && strcspn(word, " \t\r\n\"'\\$") >= length;
    fx_buffer_append(text, " \"", is_plain ? 1 : 2);
    for (size_t i = 0; i < length; i++) {
        if (strchr("\"\\$", word[i]))
            fx_buffer_append(text, "\\", 1);
        fx_buffer_append(text, word + i, 1);
    }
    fx_buffer_append(text, "\"", !is_plain);
}

void cxx_print_command(cc_words command)
{
    fx_buffer line = {0};
    for (size_t i = 0; i < command.count; i++)
        append_word(&line, command.words[i], strnlen(command.words[i], LONGEST_SHOWN_WORD));
    fprintf(stderr, "%s\n", fx_buffer_text(&line));
    fx_buffer_free(&line);
}

/* clang reads no empty word from a response file, so those stay between several files. */
static cc_words shorten(cc_words command)
{
    size_t total = 0;
    for (size_t i = 0; i < command.count; i++)
        total += strlen(command.words[i]) + sizeof(char *);
    if (total <= LONGEST_COMMAND)
        return command;

    static size_t files;
    cc_words shorter = {0};
    fx_buffer text = {0};
    cc_words_add(&shorter, command.words[0]);
    for (size_t i = 1; i <= command.count; i++) {
        const char *word = command.words[i];
        if (word && *word) {
            append_word(&text, word, strlen(word));
            continue;
        }
        const char *name = CC_FORMAT("words-%zu", files++);
        cc_allocated(text.failed ? NULL : &text);
        CXX_ADD(&shorter, CC_FORMAT("@%s", cxx_save(name, text.data, text.size)), word);
        fx_buffer_free(&text);
    }
    return shorter;
}

void cxx_become(const char *const *command)
{
    execvp(command[0], (char *const *)command);
    cc_die(CC_EXIT_FAILED, "cannot run '%s': %s", command[0], strerror(errno));
}

static void redirect(int stream, const char *path, int flags)
{
    if (!path)
        return;
    int file = open(path, flags, 0600);
    if (file < 0 || dup2(file, stream) < 0)
        cc_die(CC_EXIT_FAILED, "cannot open '%s': %s", path, strerror(errno));
    if (file != stream)
        close(file);
}

cxx_process cxx_start(cc_words command, cxx_streams streams)
{
    if (cxx_is_verbose)
        cxx_print_command(command);
    command = shorten(command);
    pid_t child = fork();
    if (child < 0)
        cc_die(CC_EXIT_FAILED, "cannot start '%s': %s", command.words[0], strerror(errno));
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        redirect(STDIN_FILENO, streams.input, O_RDONLY);
        redirect(STDOUT_FILENO, streams.output, O_WRONLY | O_CREAT | O_TRUNC);
        redirect(STDERR_FILENO, streams.log, O_WRONLY | O_CREAT | O_TRUNC);
        cxx_become(command.words);
    }
    return (cxx_process){child, command.words[0], streams.log};
}

static int reap(cxx_process process)
{
    int ended;
    while (waitpid(process.id, &ended, 0) < 0)
        continue;
    return ended;
}

int cxx_wait(cxx_process process)
{
    int ended = reap(process);
    if (WIFEXITED(ended))
        return WEXITSTATUS(ended);
    if (WTERMSIG(ended) == SIGPIPE || WTERMSIG(ended) == SIGINT)
        raise(WTERMSIG(ended));
    if (process.log)
        cxx_show_log(process.log);
    cc_die(CC_EXIT_FAILED, "'%s' was ended by signal %d (%s)%s", process.name, WTERMSIG(ended),
           strsignal(WTERMSIG(ended)), cc_memory_limit());
}

void cxx_stop(cxx_process process)
{
    kill(process.id, SIGKILL);
    reap(process);
}

int cxx_run(cc_words command, cxx_streams streams)
{
    return cxx_wait(cxx_start(command, streams));
}

void cxx_show_log(const char *path)
{
    fx_buffer log = cxx_read(path);
    fputs(fx_buffer_text(&log), stderr);
    fx_buffer_free(&log);
}
