/* The SYCL tests' harness. It needs only C++, so that other implementations can build it too. */
#ifndef CHECK_HPP
#define CHECK_HPP

#include <sycl/sycl.hpp>

#include <atomic>
#include <memory>
#include <string>
#include <vector>

namespace syclex = sycl::ext::oneapi::experimental;

inline constexpr sycl::property::queue::in_order in_order;
inline constexpr sycl::property::queue::enable_profiling profiled;

/* A test that spoils its process runs only when it is named. */
bool add_test(const char *name, void (*run)(), bool only_if_named) noexcept;
#define DEFINE_TEST(name, only_if_named)                                                           \
    static void name();                                                                            \
    static const bool name##_is_added = add_test(#name, name, only_if_named);                      \
    static void name()
#define TEST(name) DEFINE_TEST(name, false)
#define TEST_ALONE(name) DEFINE_TEST(name, true)

/* A failure ends the process, as commands in flight may refer to the test's variables. */
[[noreturn]] void fail(const std::string &what, const char *file, int line);
void check(bool holds, const char *what, const char *file, int line);
#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

/* `words` must be in falx's message. Another implementation's is not looked at. */
void check_error(const sycl::exception &error, sycl::errc code, const char *words, const char *file,
                 int line);
#define THROWS(code, words, ...)                                                                   \
    try {                                                                                          \
        __VA_ARGS__;                                                                               \
        fail("no exception from " #__VA_ARGS__, __FILE__, __LINE__);                               \
    } catch (const sycl::exception &thrown) {                                                      \
        check_error(thrown, sycl::errc::code, words, __FILE__, __LINE__);                          \
    }

[[noreturn]] void skip(const char *reason);
/* Skips the test if FALX_TEST_NO_COMPILER is set. */
void need_compiler();

/* The device under test. The other two skip the test if it is not fit. */
sycl::device the_device();
sycl::device lambda_device();
sycl::device device_with(sycl::aspect needed);

bool is_complete(const sycl::event &event);
/* True if the event is still not complete after long enough to have run. */
bool stays_pending(const sycl::event &event);

/* A host task that blocks until it is opened. */
class gate
{
public:
    explicit gate(sycl::queue queue);
    void open() const { *is_open_ = true; }
    const sycl::event &passed() const { return passed_; }

private:
    std::shared_ptr<std::atomic<bool>> is_open_;
    sycl::event passed_;
};

/* An async_handler that notes the messages of the exceptions that it gets. */
sycl::async_handler note_errors(std::vector<std::string> &messages);
sycl::event throw_in_host_task(sycl::queue queue, const char *message);

template <typename T>
class device_array
{
public:
    device_array(const sycl::queue &queue, size_t count, const T &value = {})
        : queue_(queue), count_(count), data_(sycl::malloc_device<T>(count, queue))
    {
        CHECK(data_);
        queue_.fill(data_, value, count).wait();
    }
    device_array(const device_array &) = delete;
    device_array &operator=(const device_array &) = delete;
    ~device_array() { sycl::free(data_, queue_); }

    T *data() const { return data_; }

    /* Waits for nothing but `after`, unless the queue is in order. */
    std::vector<T> read(const sycl::event &after = {})
    {
        std::vector<T> values(count_);
        queue_.copy(data_, values.data(), count_, after).wait();
        return values;
    }

    bool is_all(const T &value, const sycl::event &after = {})
    {
        return read(after) == std::vector<T>(count_, value);
    }

private:
    sycl::queue queue_;
    size_t count_;
    T *data_;
};

#endif
