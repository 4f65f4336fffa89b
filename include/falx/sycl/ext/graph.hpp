/* sycl_ext_oneapi_graph: recording and replaying, and updating a whole graph. */
#pragma once

#include "../runtime/command_target.hpp"

namespace sycl
{
namespace detail
{

/* What the two states of a graph, and its nodes, have in common. */
class graph_handle
{
public:
    explicit graph_handle(falx_graph *created) noexcept : graph_(created) {}
    graph_handle(const graph_handle &other) noexcept : graph_(other.get())
    {
        falx_graph_retain(get());
    }
    graph_handle(graph_handle &&) noexcept = default;
    graph_handle &operator=(graph_handle other) noexcept
    {
        graph_ = std::move(other.graph_);
        return *this;
    }

    falx_graph *get() const noexcept { return graph_.get(); }

private:
    owned_graph graph_;
};

} // namespace detail

namespace ext::oneapi::experimental
{

enum class node_type {
    empty,
    subgraph,
    kernel,
    memcpy,
    memset,
    memfill,
    prefetch,
    memadvise,
    ext_oneapi_barrier,
    host_task
};

class node
{
public:
    node_type get_type() const
    {
        switch (falx_graph_node_at(graph_.get(), index_)->kind) {
        case FALX_NODE_KERNEL: return node_type::kernel;
        case FALX_NODE_COPY: return node_type::memcpy;
        case FALX_NODE_FILL: return node_type::memfill;
        case FALX_NODE_PREFETCH: return node_type::prefetch;
        case FALX_NODE_HOST_TASK: return node_type::host_task;
        case FALX_NODE_SIGNAL:
        case FALX_NODE_WAIT: return node_type::ext_oneapi_barrier;
        default: return node_type::empty;
        }
    }

    template <typename Nodes = std::vector<node>>
    Nodes get_predecessors() const
    {
        Nodes found;
        const falx_node_info &own = *falx_graph_node_at(graph_.get(), index_);
        found.reserve(own.after_count);
        for (size_t i = 0; i < own.after_count; i++)
            found.push_back(node(graph_, own.after[i]));
        return found;
    }

    template <typename Nodes = std::vector<node>>
    Nodes get_successors() const
    {
        Nodes found;
        for (size_t at = index_; const auto *later = falx_graph_node_at(graph_.get(), at); at++)
            for (size_t i = 0; i < later->after_count; i++)
                if (later->after[i] == index_)
                    found.push_back(node(graph_, at));
        return found;
    }

    friend bool operator==(const node &a, const node &b) noexcept
    {
        return a.graph_.get() == b.graph_.get() && a.index_ == b.index_;
    }
    friend bool operator!=(const node &a, const node &b) noexcept { return !(a == b); }

private:
    friend detail::internals;
    node(detail::graph_handle graph, size_t index) : graph_(std::move(graph)), index_(index) {}

    detail::graph_handle graph_;
    size_t index_;
};

template <>
class command_graph<graph_state::executable>
    : public detail::reference<command_graph<graph_state::executable>>
{
public:
    /* From a graph that was recorded in the same way, with other arguments or ranges. */
    void update(const command_graph<graph_state::modifiable> &from);

private:
    friend detail::internals;
    explicit command_graph(falx_graph *created) noexcept : graph_(created) {}
    falx_graph *handle() const { return graph_.get(); }
    const void *identity() const noexcept { return handle(); }

    detail::graph_handle graph_;
};

template <>
class command_graph<graph_state::modifiable>
    : public detail::reference<command_graph<graph_state::modifiable>>
{
public:
    command_graph(const context &where, const device &which, const property_list & = {})
        : graph_(create(where, which))
    {
    }
    command_graph(const queue &like, const property_list & = {})
        : command_graph(like.get_context(), like.get_device())
    {
    }
    explicit command_graph(const device &which, const property_list & = {})
        : command_graph(which.get_platform().khr_get_default_context(), which)
    {
    }

    void begin_recording(const queue &recorded, const property_list & = {})
    {
        detail::check(falx_graph_begin_recording(handle(), detail::internals::handle(recorded)));
    }
    void begin_recording(const std::vector<queue> &recorded, const property_list & = {})
    {
        for (const queue &each : recorded)
            begin_recording(each);
    }

    void end_recording() { detail::check(falx_graph_end_recording(handle(), nullptr)); }
    void end_recording(const queue &recorded)
    {
        detail::check(falx_graph_end_recording(handle(), detail::internals::handle(recorded)));
    }
    void end_recording(const std::vector<queue> &recorded)
    {
        for (const queue &each : recorded)
            end_recording(each);
    }

    command_graph<graph_state::executable> finalize(const property_list & = {}) const
    {
        falx_graph *copy = nullptr;
        detail::check(falx_graph_copy(handle(), &copy));
        auto executable = detail::internals::make<command_graph<graph_state::executable>>(copy);
        detail::check(falx_graph_prepare(copy));
        return executable;
    }

    bool empty() const { return !falx_graph_node_at(handle(), 0); }

    /* Templates, so that only a program that asks for nodes compiles their vector. */
    template <typename Nodes = std::vector<node>>
    Nodes get_nodes() const
    {
        return find_nodes<Nodes>(false);
    }
    template <typename Nodes = std::vector<node>>
    Nodes get_root_nodes() const
    {
        return find_nodes<Nodes>(true);
    }

    FALX_SYCL_SELDOM void print_graph(const std::string &path, bool /* verbose */ = false) const
    {
        if (path.size() < 4 || path.compare(path.size() - 4, 4, ".dot") != 0)
            detail::fail(errc::invalid, "'%s' does not end in .dot, the only format", path.c_str());
        std::FILE *file = std::fopen(path.c_str(), "w");
        if (file)
            write_dot(file);
        if (!file || (std::ferror(file) | std::fclose(file)) != 0)
            detail::fail(errc::invalid, "cannot write '%s'", path.c_str());
    }

private:
    friend detail::internals;
    explicit command_graph(falx_graph *retained) noexcept : graph_(retained) {}
    falx_graph *handle() const { return graph_.get(); }
    const void *identity() const noexcept { return handle(); }

    static falx_graph *create(const context &where, const device &which)
    {
        falx_graph *created = nullptr;
        detail::check(falx_graph_create(detail::internals::handle(where),
                                        detail::internals::handle(which), FALX_GRAPH_CLOSED,
                                        &created));
        return created;
    }

    template <typename Nodes>
    Nodes find_nodes(bool only_roots) const
    {
        Nodes found;
        for (size_t i = 0; const falx_node_info *each = falx_graph_node_at(handle(), i); i++)
            if (!only_roots || each->after_count == 0)
                found.push_back(detail::internals::make<node>(graph_, i));
        return found;
    }

    void write_dot(std::FILE *file) const
    {
        std::fputs("digraph dot {\n", file);
        for (size_t i = 0; const falx_node_info *each = falx_graph_node_at(handle(), i); i++) {
            std::fprintf(file, "  %zu [label=\"", i);
            for (const char *letter = each->name; *letter; letter++)
                std::fprintf(file, *letter == '"' || *letter == '\\' ? "\\%c" : "%c", *letter);
            std::fputs("\"];\n", file);
            for (size_t edge = 0; edge < each->after_count; edge++)
                std::fprintf(file, "  %zu -> %zu;\n", each->after[edge], i);
        }
        std::fputs("}\n", file);
    }

    detail::graph_handle graph_;
};

/* So that `command_graph graph{queue}` needs no arguments. */
command_graph(const context &, const device &, const property_list & = {}) -> command_graph<>;
command_graph(const queue &, const property_list & = {}) -> command_graph<>;
command_graph(const device &, const property_list & = {}) -> command_graph<>;

inline void command_graph<graph_state::executable>::update(const command_graph<> &from)
{
    detail::check(falx_graph_update(handle(), detail::internals::handle(from)));
}

} // namespace ext::oneapi::experimental

namespace detail
{

struct graph_command {
    executable_graph replayed;

    void operator()(queue_state &queue, const falx_order &order) const
    {
        check(falx_enqueue_graph(queue.handle(), internals::handle(replayed), &order));
    }
};

} // namespace detail

namespace ext::oneapi::experimental
{

/* A template, so that only a program that replays compiles the command. */
template <typename Command = detail::graph_command>
void execute_graph(detail::command_target target, const detail::executable_graph &replayed)
{
    target.add(Command{replayed});
}

} // namespace ext::oneapi::experimental

inline ext::oneapi::experimental::command_graph<> queue::ext_oneapi_get_graph() const
{
    detail::owned_graph graph = state_->recorder(nullptr);
    if (!graph.get())
        detail::fail(errc::invalid, "the queue records no graph; ask ext_oneapi_get_state first");
    return detail::internals::make<ext::oneapi::experimental::command_graph<>>(graph.release());
}

} // namespace sycl

template <sycl::ext::oneapi::experimental::graph_state State>
// NOLINTNEXTLINE(bugprone-std-namespace-modification): SYCL asks for it.
struct std::hash<sycl::ext::oneapi::experimental::command_graph<State>>
    : sycl::detail::reference_hash<sycl::ext::oneapi::experimental::command_graph<State>> {
};
