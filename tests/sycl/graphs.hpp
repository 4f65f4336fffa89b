/* Graphs of lambda kernels. Two programs have these tests: a graph keeps a host compiler's kernels
 * as objects, and those of falx-c++ as bytes. */
#include "check.hpp"

#include <sycl/ext/oneapi/experimental/graph.hpp>

#include <cstdio>
#include <fstream>
#include <unistd.h>

static sycl::event add(sycl::queue &queue, int *cells, int value,
                       const std::vector<sycl::event> &after = {})
{
    return queue.parallel_for(sycl::range<1>(4), after, [=](sycl::id<1> i) { cells[i] += value; });
}

TEST(a_graph_runs_only_when_it_is_replayed)
{
    sycl::queue queue(graph_device(), in_order);
    CHECK(queue.get_device().has(sycl::aspect::ext_oneapi_limited_graph));
    device_array<int> array(queue, 4);
    int seen[4] = {}, groups = 0;
    auto calls = std::make_shared<int>(0);
    {
        syclex::command_graph graph{queue};
        CHECK(graph.empty() && queue.ext_oneapi_get_state() == syclex::queue_state::executing);
        THROWS(invalid, "no graph", queue.ext_oneapi_get_graph());
        graph.begin_recording(queue);
        CHECK(queue.ext_oneapi_get_graph() == graph);
        const sycl::event recorded = add(queue, array.data(), 1);
        add(queue, array.data(), 10);
        queue.copy(array.data(), seen, 4);
        queue.submit([&](sycl::handler &group) {
            groups++;
            group.host_task([calls, &seen] { *calls += seen[3]; });
        });
        THROWS(invalid, "recording", queue.wait());
        THROWS(invalid, "recorded", recorded.wait());
        THROWS(invalid, "already", graph.begin_recording(queue));
        graph.end_recording();
        CHECK(array.is_all(0) && *calls == 0);

        const auto executable = graph.finalize();
        queue.ext_oneapi_graph(executable);
        queue.submit([&](sycl::handler &group) { group.ext_oneapi_graph(executable); });
        syclex::execute_graph(queue, executable);
        queue.wait();
    }
    CHECK(array.is_all(33) && *calls == 11 + 22 + 33 && groups == 1 && calls.use_count() == 1);
}

TEST(events_are_edges_and_make_other_queues_record)
{
    sycl::queue queue(graph_device()), other(queue.get_context(), queue.get_device());
    device_array<int> left(queue, 4), right(queue, 4);
    const sycl::event outside = add(queue, left.data(), 0);
    queue.wait();
    syclex::command_graph graph{queue.get_context(),
                                queue.get_device(),
                                {syclex::property::graph::assume_buffer_outlives_graph{}}};
    graph.begin_recording(queue);
    THROWS(invalid, "outside", add(queue, left.data(), 1, {outside}));
    const sycl::event root = queue.fill(left.data(), 5, 4);
    const sycl::event copied = other.copy(left.data(), right.data(), 4, root);
    CHECK(other.ext_oneapi_get_state() == syclex::queue_state::recording);
    add(queue, right.data(), 1, {copied});
    add(other, left.data(), 2, {copied});
    graph.end_recording();

    const std::vector<syclex::node> nodes = graph.get_nodes();
    CHECK(nodes.size() == 4 && graph.get_root_nodes() == std::vector{nodes[0]});
    CHECK(nodes[1].get_type() == syclex::node_type::memcpy);
    CHECK(nodes[1].get_predecessors() == std::vector{nodes[0]});
    CHECK(nodes[1].get_successors() == std::vector{nodes[2], nodes[3]});
    const sycl::event done = other.ext_oneapi_graph(graph.finalize(), outside);
    CHECK(left.is_all(7, done) && right.is_all(6, done));

    const std::string path = "graph-" + std::to_string(getpid()) + ".dot";
    graph.print_graph(path);
    std::string text;
    std::getline(std::ifstream(path), text, '\0');
    std::remove(path.c_str());
    CHECK(text.find("1 [label=\"copy\"];\n  0 -> 1;") != std::string::npos);
    THROWS(invalid, ".dot", graph.print_graph("graph.txt"));
}

static syclex::command_graph<> record_sums(sycl::queue &queue, int *cells, int value)
{
    syclex::command_graph graph{queue};
    graph.begin_recording(queue);
    add(queue, cells, value);
    add(queue, cells, 10 * value);
    graph.end_recording(queue);
    return graph;
}

TEST(an_executable_graph_is_updated_and_nested)
{
    sycl::queue queue(graph_device(), in_order);
    device_array<int> first(queue, 4), second(queue, 4);
    auto executable =
        record_sums(queue, first.data(), 1).finalize(syclex::property::graph::updatable{});
    const gate closed(queue);
    queue.ext_oneapi_graph(executable);
    executable.update(record_sums(queue, second.data(), 2));
    THROWS(invalid, "nodes", executable.update(syclex::command_graph{queue}));
    closed.open();

    syclex::command_graph outer{queue};
    outer.begin_recording(queue);
    queue.ext_oneapi_graph(executable);
    add(queue, second.data(), 100);
    outer.end_recording();
    queue.ext_oneapi_graph(outer.finalize());
    CHECK(first.is_all(11) && second.is_all(122));
}

TEST(a_profiling_event_in_a_graph_gets_new_times)
{
    sycl::queue queue(graph_device(), {in_order, profiled});
    device_array<int> array(queue, 4);
    sycl::event tag = syclex::make_event(queue.get_context(), syclex::enable_profiling{});
    syclex::command_graph graph{queue};
    graph.begin_recording(queue);
    add(queue, array.data(), 1);
    syclex::enqueue_signal_event(queue, tag);
    graph.end_recording();
    const auto executable = graph.finalize(syclex::property::graph::enable_profiling{});
    namespace times = sycl::info::event_profiling;
    for (uint64_t i = 0, previous = 0; i < 2; i++) {
        const sycl::event whole = queue.ext_oneapi_graph(executable);
        const uint64_t start = whole.get_profiling_info<times::command_start>();
        const uint64_t tagged = tag.get_profiling_info<times::command_end>();
        CHECK(previous <= start && start < tagged);
        previous = whole.get_profiling_info<times::command_end>();
        CHECK(tagged <= previous);
    }
}

TEST(a_queue_may_end_while_it_records)
{
    sycl::queue queue(graph_device(), in_order);
    device_array<int> array(queue, 4);
    syclex::command_graph graph{queue};
    const gate closed(queue);
    {
        sycl::queue brief(queue.get_context(), queue.get_device(), in_order);
        const sycl::event earlier = add(brief, array.data(), 1, {closed.passed()});
        queue.ext_oneapi_submit_barrier({earlier});
        graph.begin_recording(brief);
        add(brief, array.data(), 10);
    }
    closed.open();
    CHECK(graph.get_nodes().size() == 1);
    for (int i = 0; i < 2; i++)
        queue.ext_oneapi_graph(graph.finalize());
    CHECK(array.is_all(21));
}
