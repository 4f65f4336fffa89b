/* Small stand-ins for std::unique_ptr, shared_ptr, vector and lock_guard. Every file of a program
 * compiles the layer anew, and the standard's templates would double the time that this takes. */
#pragma once

#include <atomic>
#include <cstddef>
#include <pthread.h>
#include <type_traits>
#include <utility>

namespace sycl::detail
{

template <typename T>
void destroy(T *object)
{
    delete object;
}

/* The sole owner of an object, or of one reference to an object of the C interface. */
template <typename T, void (*Release)(T *) = destroy<T>>
class owned
{
public:
    explicit owned(T *object = nullptr) noexcept : object_(object) {}
    owned(owned &&other) noexcept : object_(other.release()) {}
    ~owned()
    {
        if (object_)
            Release(object_);
    }

    owned &operator=(owned other) noexcept
    {
        T *const older = object_;
        object_ = other.object_;
        other.object_ = older;
        return *this;
    }

    T *get() const noexcept { return object_; }
    T *operator->() const noexcept { return object_; }

    T *release() noexcept
    {
        T *const object = object_;
        object_ = nullptr;
        return object;
    }

private:
    T *object_;
};

/* The base of what a `shared` points to. */
class counted
{
public:
    counted() = default;
    virtual ~counted() = default;

    static counted *retain(counted *object) noexcept
    {
        if (object)
            object->references_.fetch_add(1, std::memory_order_relaxed);
        return object;
    }

    [[gnu::noinline]] static void release(counted *object) noexcept
    {
        if (object && object->references_.fetch_sub(1, std::memory_order_acq_rel) == 1)
            delete object;
    }

    /* Adds a reference if the caller has the only one. */
    bool retain_if_sole() noexcept
    {
        const bool is_sole = references_.load(std::memory_order_acquire) == 1;
        if (is_sole)
            references_.store(2, std::memory_order_relaxed);
        return is_sole;
    }

private:
    std::atomic<std::size_t> references_{1};
};

/* T may be incomplete wherever it is not dereferenced. */
template <typename T>
class shared
{
public:
    shared() = default;
    /* Takes the one reference of a new object. */
    explicit shared(T *created) noexcept : reference_(created) {}
    shared(const shared &other) noexcept : reference_(counted::retain(other.reference_.get())) {}
    shared(shared &&) noexcept = default;

    shared &operator=(shared other) noexcept
    {
        reference_ = std::move(other.reference_);
        return *this;
    }

    explicit operator bool() const noexcept { return reference_.get() != nullptr; }
    T *get() const noexcept { return static_cast<T *>(reference_.get()); }
    T *operator->() const noexcept { return get(); }

private:
    owned<counted, counted::release> reference_;
};

/* A growing array of plain values, which allocates nothing for the first few. */
template <typename T, std::size_t Few = 8>
class small_array
{
    static_assert(std::is_trivially_copyable_v<T>);

public:
    small_array() noexcept {} /* not `= default`, which can make callers clear few_ */
    small_array(const small_array &) = delete;
    small_array &operator=(const small_array &) = delete;
    ~small_array()
    {
        if (values_ != few_)
            delete[] values_;
    }

    std::size_t size() const { return size_; }
    T *begin() const { return values_; }
    T *end() const { return values_ + size_; }
    T &operator[](std::size_t index) const { return values_[index]; }

    void push(T value)
    {
        if (size_ == capacity_)
            grow();
        values_[size_++] = value;
    }

    T pop() { return values_[--size_]; }

private:
    [[gnu::cold, gnu::noinline]] void grow()
    {
        T *larger = new T[2 * capacity_];
        for (std::size_t i = 0; i < size_; i++)
            larger[i] = values_[i];
        if (values_ != few_)
            delete[] values_;
        values_ = larger;
        capacity_ *= 2;
    }

    T few_[Few];
    T *values_ = few_;
    std::size_t size_ = 0, capacity_ = Few;
};

class lock_guard
{
public:
    explicit lock_guard(pthread_mutex_t &lock) noexcept : lock_(lock)
    {
        pthread_mutex_lock(&lock_);
    }
    lock_guard(const lock_guard &) = delete;
    lock_guard &operator=(const lock_guard &) = delete;
    ~lock_guard() { pthread_mutex_unlock(&lock_); }

private:
    pthread_mutex_t &lock_;
};

} // namespace sycl::detail
