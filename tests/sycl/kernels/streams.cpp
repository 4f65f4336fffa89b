/* What streams print. */
#include "../check.hpp"

#include <cstdio>
#include <unistd.h>

/* The event's wait includes the printing. */
template <typename Kernel>
static std::string printed_by(size_t items, size_t room, const Kernel &kernel)
{
    std::FILE *const file = std::tmpfile();
    CHECK(file && std::fflush(stdout) == 0);
    const int saved = dup(STDOUT_FILENO);
    CHECK(saved >= 0 && dup2(fileno(file), STDOUT_FILENO) >= 0);
    sycl::queue queue(the_device());
    queue
        .submit([&](sycl::handler &group) {
            const sycl::stream out(room, 80, group);
            group.parallel_for(items, [=](sycl::item<1> item) { kernel(out, item); });
        })
        .wait();
    std::string text(static_cast<size_t>(lseek(STDOUT_FILENO, 0, SEEK_CUR)), ' ');
    CHECK(pread(STDOUT_FILENO, text.data(), text.size(), 0) >= 0 &&
          dup2(saved, STDOUT_FILENO) >= 0);
    close(saved);
    std::fclose(file);
    return text;
}

TEST(a_stream_formats_as_an_ostream_does)
{
    CHECK(printed_by(1, 256, [](const sycl::stream &out, sycl::item<1> item) {
              out << "100% of a long text " << -5 << ' ' << sycl::hex << sycl::showbase << 255
                  << sycl::dec << sycl::setw(4) << 7U << ' ' << 0.1F << ' ' << sycl::fixed
                  << sycl::setprecision(2) << 2.0 / 3 << ' ' << sycl::int2(1, 2) << ' '
                  << item.get_id() << sycl::endl;
          }) == "100% of a long text -5 0xff   7 0.1 0.67 1, 2 {0}\n");
}

TEST(lines_are_whole_and_in_the_order_of_the_work_items)
{
    std::string expected;
    for (int i = 0; i < 500; i++)
        expected += "item " + std::to_string(i) + "\n";
    CHECK(printed_by(500, expected.size(), [](const sycl::stream &out, sycl::item<1> item) {
              out << "item " << item[0] << sycl::endl;
          }) == expected);
}

TEST(what_does_not_fit_is_dropped)
{
    const std::string text =
        printed_by(100000, 16, [](const sycl::stream &out, sycl::item<1>) { out << 'x'; });
    CHECK(text.size() >= 16 && text.size() < 100000 && text == std::string(text.size(), 'x'));
}
