/* The programs that a bundle and its kernels share. */
#pragma once

#include "../platform/context.hpp"
#include "specialization.hpp"

namespace sycl::detail
{

/* What programs are made from. */
struct program_input {
    bool is_source;
    falx_language language;
    std::string content, options;
};

/* A falx program is for one device, so a bundle has one for each device that has needed it. */
class program_set final : public counted
{
public:
    program_set(context where, program_input input)
        : context_(std::move(where)), input_(std::move(input))
    {
    }

    /* Lambda kernels need no programs: the library loads them. */
    explicit program_set(context where) : context_(std::move(where)), input_(), is_embedded_(true)
    {
    }

    ~program_set() override
    {
        for (const entry &each : programs_)
            falx_program_release(each.program);
    }

    /* Only before the set is shared. The first device's program tells what kernels there are. */
    void add_device(const device &which)
    {
        check_has_device(context_, which);
        for (const falx_device *each : devices_)
            if (each == internals::handle(which))
                return;
        devices_.push(internals::handle(which));
        if (!first_ && !is_embedded_)
            first_ = program_for(which);
    }

    /* Only before the set is shared, too. */
    void add_kernel(falx_embedded_kernel *added)
    {
        if (!has(added))
            kernels_.push(added);
    }

    bool has(const falx_embedded_kernel *wanted) const
    {
        for (const falx_embedded_kernel *each : kernels_)
            if (each == wanted)
                return true;
        return false;
    }

    const small_array<falx_embedded_kernel *> &kernels() const { return kernels_; }
    const context &get_context() const { return context_; }
    falx_program *first() const { return first_; }
    bool is_embedded() const { return is_embedded_; }

    std::vector<device> get_devices() const
    {
        std::vector<device> all;
        for (falx_device *each : devices_)
            all.push_back(internals::make<device>(each));
        return all;
    }

    falx_program *program_for(const device &which)
    {
        const lock_guard guard(lock_);
        for (const entry &each : programs_)
            if (each.owner == internals::handle(which))
                return each.program;
        owned<falx_program, falx_program_release> made(make_program(internals::handle(which)));
        programs_.push({internals::handle(which), made.get()});
        return made.release();
    }

    /* The device's own instance of a kernel of the first program, or of an embedded one. */
    falx_kernel *kernel_for(falx_kernel *of_first, falx_embedded_kernel *embedded,
                            const device &which)
    {
        if (of_first && internals::handle(which) == devices_[0])
            return of_first;
        falx_kernel *found = nullptr;
        check(is_embedded_ ? falx_embedded_get_kernel(internals::handle(context_),
                                                      internals::handle(which), embedded, &found)
                           : falx_program_get_kernel(program_for(which),
                                                     falx_kernel_get_info(of_first)->name, &found));
        return found;
    }

    constant_values constants;
    shared<counted> images; /* the bundle's, whose type depends on its state */

private:
    struct entry {
        falx_device *owner;
        falx_program *program;
    };

    FALX_SYCL_SELDOM falx_program *make_program(falx_device *which) const
    {
        bool is_covered = false;
        for (const falx_device *each : devices_)
            is_covered |= is_or_is_part_of(which, each);
        if (!is_covered)
            fail(errc::invalid,
                 "the kernel's bundle was not built for %s; name that device in build()",
                 falx_device_get_info(which)->selector);
        falx_context *const where = internals::handle(context_);
        const std::string &content = input_.content;
        falx_program *made = nullptr;
        const falx_status status =
            input_.is_source
                ? falx_program_build(where, which, input_.language, content.c_str(),
                                     input_.options.c_str(), &made)
                : falx_program_load(where, which, content.data(), content.size(), &made);
        /* What was not found is a compiler, or an image for the device. */
        if (status == FALX_ERROR_NOT_FOUND)
            fail_as(errc::build);
        check(status);
        return made;
    }

    const context context_;
    const program_input input_;
    const bool is_embedded_ = false;
    small_array<falx_embedded_kernel *> kernels_;
    small_array<falx_device *> devices_;
    falx_program *first_ = nullptr;
    /* Guards programs_. It is held while a program is built, so that each is built once. */
    pthread_mutex_t lock_ = PTHREAD_MUTEX_INITIALIZER;
    small_array<entry> programs_;
};

} // namespace sycl::detail
