/* Events and memory between processes. The peer is this program again, and does what it is told
 * through a socket. */
#include "fixture.h"

#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LENGTH = 3000
};

typedef enum request_kind {
    OPEN_EVENT,
    EXPORT_EVENT,
    OPEN_MEMORY,
    ADD_AND_SIGNAL, /* behind the event */
    SIGNAL_LATER,   /* behind a host task that lasts until LET_GO */
    LET_GO,
    WAIT,
    SIGNAL_AND_EXIT
} request_kind;

/* Both ways; the answer's kind is a falx_status. */
typedef struct message {
    int kind;
    falx_ipc_handle handle;
} message;

/* ---- The peer ---- */

static struct {
    falx_device *device;
    falx_queue *queue;
    falx_event *event;
    void *memory;
    atomic_bool is_let_go;
} peer;

static int linger(void *data, falx_status before)
{
    (void)data, (void)before;
    while (!peer.is_let_go)
        sleep_ns(100 * MICROSECOND);
    return 0;
}

static falx_status add_and_signal(void)
{
    falx_program *program;
    falx_kernel *add;
    OK(falx_program_open(NULL, peer.device, kernels_path(), NULL, &program));
    OK(falx_program_get_kernel(program, "add", &add));
    falx_status status = falx_enqueue_kernel(peer.queue, add, ITEMS(LENGTH),
                                             ARGS(falx_arg_pointer(peer.memory), INT(1)),
                                             AFTER(peer.event, peer.event));
    falx_program_release(program);
    return status;
}

static falx_status obey(message *request)
{
    falx_context *context = falx_queue_context(peer.queue);
    switch ((request_kind)request->kind) {
    case OPEN_EVENT: return falx_event_open(context, &request->handle, &peer.event);
    case EXPORT_EVENT:
        OK(falx_event_create(context, FALX_EVENT_IPC, &peer.event));
        return falx_event_export(peer.event, &request->handle);
    case OPEN_MEMORY: return falx_memory_open(context, peer.device, &request->handle, &peer.memory);
    case ADD_AND_SIGNAL: return add_and_signal();
    case SIGNAL_LATER: return falx_enqueue_host_task(peer.queue, linger, NULL, SIGNAL(peer.event));
    case LET_GO: peer.is_let_go = true; return falx_queue_wait(peer.queue);
    case WAIT: return falx_event_wait(peer.event);
    case SIGNAL_AND_EXIT:
        OK(falx_enqueue_signal_event(peer.queue, peer.event));
        OK(falx_queue_wait(peer.queue));
        _exit(0);
    }
    return FALX_ERROR_INVALID;
}

static int serve(const char *selector)
{
    OK(falx_device_select(selector, &peer.device));
    OK(falx_queue_create(NULL, peer.device, 0, &peer.queue));
    for (message request; read(STDIN_FILENO, &request, sizeof request) == sizeof request;) {
        request.kind = obey(&request);
        if (write(STDIN_FILENO, &request, sizeof request) != sizeof request)
            return 1;
    }
    return falx_queue_wait(peer.queue) != FALX_OK || falx_memory_close(peer.memory) != FALX_OK;
}

/* ---- The tests ---- */

static const char *own_path;
static char *environment[1024];
static pid_t child;
static int line;

static void start_peer(void)
{
    int ends[2];
    posix_spawn_file_actions_t actions;
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), 0);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    char *const arguments[] = {(char *)own_path, (char *)the.info->selector, NULL};
    assert_int_equal(posix_spawn(&child, own_path, &actions, NULL, arguments, environment), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    line = ends[0];
}

static void tell(request_kind kind, const falx_ipc_handle *handle)
{
    message request = {kind};
    if (handle)
        request.handle = *handle;
    assert_int_equal(write(line, &request, sizeof request), sizeof request);
}

static falx_ipc_handle ask(request_kind kind, const falx_ipc_handle *handle)
{
    message answer;
    tell(kind, handle);
    assert_int_equal(read(line, &answer, sizeof answer), sizeof answer);
    assert_string_equal(falx_status_name(answer.kind), "FALX_OK");
    return answer.handle;
}

static int end_peer(void)
{
    int status;
    close(line);
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

static falx_event *event_for_peer(void)
{
    falx_ipc_handle handle;
    falx_event *event = new_event(FALX_EVENT_IPC);
    OK(falx_event_export(event, &handle));
    start_peer();
    ask(OPEN_EVENT, &handle);
    return event;
}

TEST(an_opened_event_follows_every_later_signal)
{
    start_peer();
    falx_event *event, *behind = new_event(0);
    const falx_ipc_handle handle = ask(EXPORT_EVENT, NULL);
    OK(falx_event_open(the.context, &handle, &event));
    assert_int_equal(state_of(event), FALX_EVENT_COMPLETE);
    ask(SIGNAL_LATER, NULL);
    OK(falx_enqueue_wait_event(the.queue, event));
    OK(falx_enqueue_signal_event(the.queue, behind));
    assert_stays_pending(event);
    assert_stays_pending(behind);
    ask(LET_GO, NULL);
    assert_int_equal(state_of(event), FALX_EVENT_COMPLETE);
    OK(falx_event_wait(behind));
    assert_int_equal(end_peer(), 0);
    falx_event_release(event);
}

TEST(a_wait_keeps_the_signal_that_was_current)
{
    falx_event *event = event_for_peer(), *behind = new_event(0);
    ask(SIGNAL_LATER, NULL);
    OK(falx_enqueue_wait_event(the.queue, event));
    OK(falx_enqueue_signal_event(the.queue, behind));
    OK(falx_enqueue_signal_event(new_queue(0), event));
    ask(WAIT, NULL);
    assert_stays_pending(behind);
    ask(LET_GO, NULL);
    OK(falx_event_wait(behind));
    assert_int_equal(end_peer(), 0);
}

TEST(a_process_that_dies_fails_the_waits_for_its_signal)
{
    falx_event *event = event_for_peer();
    ask(SIGNAL_LATER, NULL);
    OK(falx_enqueue_wait_event(the.queue, event));
    kill(child, SIGKILL);
    FAILS(falx_event_wait(event), FALX_ERROR_PEER_LOST, "ended before");
    FAILS(falx_queue_wait(the.queue), FALX_ERROR_PEER_LOST, "ended before");
    end_peer();
    OK(falx_enqueue_signal_event(the.queue, event));
    OK(falx_event_wait(event));
}

TEST(a_signal_that_completed_outlives_its_process_and_a_handle_does_not)
{
    start_peer();
    falx_event *event, *late;
    const falx_ipc_handle handle = ask(EXPORT_EVENT, NULL);
    OK(falx_event_open(the.context, &handle, &event));
    tell(SIGNAL_AND_EXIT, NULL);
    assert_int_equal(end_peer(), 0);
    OK(falx_event_wait(event));
    falx_event_release(event);
    FAILS(falx_event_open(the.context, &handle, &late), FALX_ERROR_PEER_LOST, "has ended");
}

TEST(two_processes_take_turns_on_one_allocation)
{
    falx_ipc_handle handle;
    int *memory = DEVICE_ARRAY(int, LENGTH), values[LENGTH];
    OK(falx_enqueue_kernel(the.queue, kernel("add"), ITEMS(LENGTH), ARGS(PTR(memory), INT(7)),
                           NULL));
    falx_status status = falx_memory_export(the.context, memory, &handle);
    if (!falx_device_has(the.device, FALX_ASPECT_IPC_MEMORY)) {
        FAILS(status, FALX_ERROR_FEATURE_NOT_SUPPORTED, "ipc_memory");
        return;
    }
    OK(status);
    falx_event *event = event_for_peer();
    ask(OPEN_MEMORY, &handle);
    for (int round = 0; round < 20; round++) {
        OK(falx_enqueue_kernel(the.queue, kernel("add"), ITEMS(LENGTH), ARGS(PTR(memory), INT(100)),
                               AFTER(event, event)));
        ask(ADD_AND_SIGNAL, NULL);
    }
    OK(falx_enqueue_copy(the.queue, values, memory, sizeof values, AFTER(event, NULL)));
    OK(falx_queue_wait(the.queue));
    for (size_t i = 0; i < LENGTH; i++)
        assert_int_equal(values[i], 7 + 20 * 101);
    assert_int_equal(end_peer(), 0);
}

TEST(a_process_may_open_its_own_handles)
{
    falx_ipc_handle handle;
    falx_event *event = new_event(FALX_EVENT_IPC), *opened;
    OK(falx_event_export(event, &handle));
    OK(falx_event_open(the.context, &handle, &opened));
    gate *closed = enqueue_gate(the.queue, SIGNAL(event));
    assert_stays_pending(opened);
    FAILS(falx_event_export(opened, &handle), FALX_ERROR_INVALID, "was opened");
    open_gate(closed);
    OK(falx_event_wait(opened));
    falx_event_release(opened);
    if (!falx_device_has(the.device, FALX_ASPECT_IPC_MEMORY))
        return;
    void *memory = DEVICE_ARRAY(int, 1), *again;
    OK(falx_memory_export(the.context, memory, &handle));
    OK(falx_memory_open(the.context, the.device, &handle, &again));
    assert_ptr_equal(again, memory);
    OK(falx_memory_close(again));
    FAILS(falx_memory_close(again), FALX_ERROR_INVALID, "already closed");
}

TEST(misuse_is_refused)
{
    falx_ipc_handle handle = {{1}};
    falx_event *event;
    FAILS(falx_event_open(the.context, &handle, &event), FALX_ERROR_INVALID,
          "no handle of an event");
    FAILS(falx_event_export(new_event(0), &handle), FALX_ERROR_INVALID, "FALX_EVENT_IPC");
    FAILS(falx_event_create(the.context, FALX_EVENT_IPC | FALX_EVENT_PROFILING, &event),
          FALX_ERROR_INVALID, "timestamps");
    FAILS(falx_memory_export(the.context, &handle, &handle), FALX_ERROR_INVALID, "no allocation");

    falx_graph *graph;
    OK(falx_graph_create(the.context, the.device, 0, &graph));
    OK(falx_graph_begin_recording(graph, the.queue));
    FAILS(falx_enqueue_signal_event(the.queue, new_event(FALX_EVENT_IPC)), FALX_ERROR_INVALID,
          "after the replay");
    falx_graph_release(graph);
    if (!falx_device_has(the.device, FALX_ASPECT_IPC_MEMORY))
        return;
    void *memory;
    OK(falx_event_export(new_event(FALX_EVENT_IPC), &handle));
    FAILS(falx_memory_open(the.context, the.device, &handle, &memory), FALX_ERROR_INVALID,
          "no handle of memory");
    FAILS(falx_memory_export(the.context, new_memory(FALX_MEMORY_HOST, 4), &handle),
          FALX_ERROR_INVALID, "only device memory");
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return serve(argv[1]);
    own_path = argv[0];
    /* Some OpenCL loaders cut OCL_ICD_FILENAMES short as they read it. */
    for (size_t i = 0; environ[i] && i + 1 < COUNT(environment); i++)
        environment[i] = strdup(environ[i]);
    const struct CMUnitTest tests[] = {
        CASE(an_opened_event_follows_every_later_signal),
        CASE(a_wait_keeps_the_signal_that_was_current),
        CASE(a_process_that_dies_fails_the_waits_for_its_signal),
        CASE(a_signal_that_completed_outlives_its_process_and_a_handle_does_not),
        CASE(two_processes_take_turns_on_one_allocation),
        CASE(a_process_may_open_its_own_handles),
        CASE(misuse_is_refused),
    };
    return RUN_ON_EVERY_DEVICE(tests);
}
