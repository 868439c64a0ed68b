"""Runs the C programs shown in a Markdown page."""

load("@rules_cc//cc:defs.bzl", "cc_test")

# Prints block number `wanted`, and fails if the page does not have `count`.
_EXTRACT = """awk '/^```$$/ {{ inside = 0 }} inside && seen == {wanted}; /^```c$$/ {{ inside = 1; seen++ }}
END {{ if (seen != {count}) {{ print FILENAME, "has", seen, "C blocks" >"/dev/stderr"; exit 1 }} }}' $< >$@"""

def page_tests(name, page, count, deps = [], **kwargs):
    """Makes a test of each of the `count` C blocks in `page`.

    Args:
      name: what the tests' names begin with.
      page: the Markdown file.
      count: how many C blocks it has.
      deps: what they need besides xrt.
      **kwargs: for each test.
    """
    for number in range(1, count + 1):
        program = "{}_{}".format(name, number)
        native.genrule(
            name = program + "_source",
            srcs = [page],
            outs = [program + ".c"],
            cmd = _EXTRACT.format(wanted = number, count = count),
        )
        cc_test(
            name = program + "_test",
            size = "small",
            srcs = [program + ".c"],
            copts = ["-UNDEBUG"],
            features = ["-layering_check"],
            deps = ["//xrt"] + deps,
            **kwargs
        )
