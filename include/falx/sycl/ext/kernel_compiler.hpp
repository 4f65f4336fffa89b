/* sycl_ext_oneapi_kernel_compiler, for OpenCL C. */
#pragma once

#include "../runtime/program/kernel_bundle.hpp"
#include "properties.hpp"

namespace sycl
{
namespace detail
{

template <typename Options>
program_input input_of(const source_bundle &source, const Options &options)
{
    program_input input = internals::state(source).input;
    for (const std::string &option : options.opts)
        input.options.append(input.options.empty() ? "" : " ").append(option);
    return input;
}

/* It is that of the first device. */
template <typename Log>
executable_bundle with_log_saved(executable_bundle built, const Log &saved)
{
    if (saved.log)
        *saved.log = falx_program_build_log(internals::state(built).first());
    return built;
}

} // namespace detail

namespace ext::oneapi::experimental
{

struct build_options {
    build_options() = default;
    build_options(const std::string &option) : opts{option} {}
    build_options(const std::vector<std::string> &options) : opts(options) {}
    void add(const std::string &option) { opts.push_back(option); }

    std::vector<std::string> opts;
};
using build_options_key = build_options;

struct save_log {
    save_log(std::string *into) : log(into) {}

    std::string *log;
};
using save_log_key = save_log;

inline kernel_bundle<bundle_state::ext_oneapi_source>
create_kernel_bundle_from_source(const context &where, source_language language,
                                 const std::string &source, empty_properties_t = {})
{
    return detail::internals::make<detail::source_bundle>(
        where, detail::program_input{true, static_cast<falx_language>(language), source, {}});
}

template <typename Properties = empty_properties_t,
          detail::when<detail::has_at_most<Properties, build_options, save_log>> = 0>
kernel_bundle<bundle_state::executable>
build(const kernel_bundle<bundle_state::ext_oneapi_source> &source,
      const std::vector<device> &devices, const Properties &given = {})
{
    return detail::with_log_saved(
        detail::bundle_for(source.get_context(), devices,
                           detail::input_of(source, detail::property_or(given, build_options()))),
        detail::property_or(given, save_log(nullptr)));
}

template <typename Properties = empty_properties_t,
          detail::when<detail::has_at_most<Properties, build_options, save_log>> = 0>
kernel_bundle<bundle_state::executable>
build(const kernel_bundle<bundle_state::ext_oneapi_source> &source, const Properties &given = {})
{
    /* A default context has all GPUs of its host, so the others wait for their first launch. */
    return detail::with_log_saved(
        detail::internals::make<detail::executable_bundle>(detail::make_programs(
            source.get_context(), source.get_devices(),
            detail::input_of(source, detail::property_or(given, build_options())))),
        detail::property_or(given, save_log(nullptr)));
}

} // namespace ext::oneapi::experimental
} // namespace sycl
