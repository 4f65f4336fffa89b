/* The program's side of a buffer: what it is made from, and where its contents go. Smart pointers
 * are known by what they offer, as <memory> takes long to compile. */
#pragma once

#include "../../kernel/numbers/span.hpp"
#include "buffer_state.hpp"

namespace sycl
{

/* A buffer with this one leaves its host memory to the library, which often needs none. */
template <typename T>
class buffer_allocator
{
public:
    using value_type = T;

    buffer_allocator() = default;
    template <typename U>
    buffer_allocator(const buffer_allocator<U> &) noexcept
    {
    }

    T *allocate(size_t count) { return std::allocator<T>().allocate(count); }
    void deallocate(T *memory, size_t count) { std::allocator<T>().deallocate(memory, count); }

    friend bool operator==(buffer_allocator, buffer_allocator) { return true; }
    friend bool operator!=(buffer_allocator, buffer_allocator) { return false; }
};

namespace detail
{

template <typename T, typename = void>
inline constexpr bool is_iterator = false;
template <typename T>
inline constexpr bool
    is_iterator<T, std::void_t<typename std::iterator_traits<T>::iterator_category>> = true;

template <typename Container, typename T, typename = void>
inline constexpr bool is_container_of = false;
template <typename Container, typename T>
inline constexpr bool
    is_container_of<Container, T,
                    std::void_t<decltype(std::size(std::declval<Container &>())),
                                decltype(std::data(std::declval<Container &>()))>> =
        std::is_convertible_v<decltype(std::data(std::declval<Container &>())), T *>;

template <typename Pointer, typename T, typename = void>
inline constexpr bool is_smart_pointer_to = false;
template <typename Pointer, typename T>
inline constexpr bool
    is_smart_pointer_to<Pointer, T, std::void_t<decltype(std::declval<Pointer &>().reset())>> =
        std::is_convertible_v<typename Pointer::element_type *, T *>;

template <typename T, typename = void>
inline constexpr bool is_allocator = false;
template <typename T>
inline constexpr bool is_allocator<T, std::void_t<decltype(std::declval<T &>().allocate(1))>> =
    true;

/* Of the last arguments of a buffer's constructor. Others than these make no deduction. */
template <typename T, typename... Rest>
struct allocator_among_t {
    using type = buffer_allocator<std::remove_const_t<T>>;
};
template <typename T, typename First, typename... Rest>
struct allocator_among_t<T, First, Rest...>
    : std::enable_if<is_allocator<First> || std::is_convertible_v<First, property_list>,
                     std::conditional_t<is_allocator<First>, First,
                                        buffer_allocator<std::remove_const_t<T>>>> {
};
template <typename T, typename... Rest>
using allocator_among = typename allocator_among_t<T, Rest...>::type;

template <typename T>
shared<counted> keep(T kept)
{
    struct keeper final : counted {
        explicit keeper(T given) : value(std::move(given)) {}
        T value;
    };
    return shared<counted>(new keeper(std::move(kept)));
}

struct final_memory final : final_data {
    explicit final_memory(void *given) : to(given) {}
    void write(const void *from, size_t bytes) override
    {
        if (from != to)
            __builtin_memmove(to, from, bytes);
    }
    void *to;
};

template <typename T, typename Iterator>
struct final_iterator final : final_data {
    explicit final_iterator(Iterator given) : to(std::move(given)) {}
    void write(const void *from, size_t bytes) override
    {
        for (size_t i = 0; i < bytes / sizeof(T); i++, ++to)
            *to = static_cast<const T *>(from)[i];
    }
    Iterator to;
};

template <typename Weak>
struct final_if_alive final : final_data {
    explicit final_if_alive(Weak given) : to(std::move(given)) {}
    bool is_wanted() const override { return !to.expired(); }
    void write(const void *from, size_t bytes) override
    {
        if (const auto alive = to.lock())
            final_memory(alive.get()).write(from, bytes);
    }
    Weak to;
};

template <typename Pointer>
typename Pointer::weak_type weaken(const Pointer &strong, int)
{
    return strong;
}
template <typename Pointer>
Pointer weaken(const Pointer &weak, long)
{
    return weak;
}

template <typename T, typename Destination>
shared<final_data> make_final_data(Destination to)
{
    if constexpr (std::is_null_pointer_v<Destination>)
        return {};
    else if constexpr (std::is_same_v<Destination, T *> || std::is_same_v<Destination, void *>)
        return shared<final_data>(to ? new final_memory(to) : nullptr);
    else if constexpr (is_smart_pointer_to<Destination, void>)
        return shared<final_data>(new final_if_alive<decltype(weaken(to, 0))>(weaken(to, 0)));
    else
        return shared<final_data>(new final_iterator<T, Destination>(std::move(to)));
}

/* Memory of const elements is never written, and gets nothing back. */
template <typename T>
shared<buffer_state> make_buffer_in(T *host, size_t bytes, shared<counted> keeper,
                                    const property_list &properties)
{
    void *const memory = const_cast<std::remove_const_t<T> *>(host);
    shared<buffer_state> made(new buffer_state(memory, bytes, 0, std::move(keeper), properties));
    if (std::is_const_v<T>)
        falx_buffer_protect_host(made->handle);
    else
        made->write_back_to(make_final_data<void>(memory));
    return made;
}

template <typename Allocator>
struct allocated final : counted {
    allocated(Allocator given, size_t size)
        : source(std::move(given)), count(size), memory(source.allocate(size))
    {
        if (!memory)
            fail(errc::memory_allocation, "the buffer's allocator gave no memory");
    }
    ~allocated() override { source.deallocate(memory, count); }

    Allocator source;
    size_t count;
    typename Allocator::value_type *memory;
};

template <typename T, typename Allocator>
shared<buffer_state> make_empty_buffer(size_t bytes, const Allocator &source,
                                       const property_list &properties)
{
    void *host = nullptr;
    shared<counted> keeper;
    if constexpr (!std::is_same_v<Allocator, buffer_allocator<T>>) {
        constexpr size_t unit = sizeof(typename Allocator::value_type);
        if (bytes > 0) {
            auto *const room = new allocated<Allocator>(source, (bytes + unit - 1) / unit);
            keeper = shared<counted>(room);
            host = room->memory;
        }
    }
    return shared<buffer_state>(
        new buffer_state(host, bytes, FALX_BUFFER_EMPTY, std::move(keeper), properties));
}

template <typename T, typename Iterator, typename Allocator>
shared<buffer_state> make_filled_buffer(Iterator first, Iterator last, const Allocator &source,
                                        const property_list &properties)
{
    using category = typename std::iterator_traits<Iterator>::iterator_category;
    if constexpr (!std::is_base_of_v<std::forward_iterator_tag, category>) {
        const std::vector<T> all(first, last);
        return make_filled_buffer<T>(all.begin(), all.end(), source, properties);
    } else {
        const size_t bytes = static_cast<size_t>(std::distance(first, last)) * sizeof(T);
        shared<buffer_state> made = make_empty_buffer<T>(bytes, source, properties);
        const owned_mapping mapping = made->map(0, bytes, FALX_ACCESS_WRITE);
        for (T *to = static_cast<T *>(made->address(nullptr, FALX_ACCESS_WRITE)); first != last;
             ++first)
            new (to++) T(*first);
        return made;
    }
}

} // namespace detail
} // namespace sycl
