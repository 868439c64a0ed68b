"""Runs the C and C++ programs shown in a Markdown page."""

load("@rules_cc//cc:defs.bzl", "cc_test")

# Prints block number `wanted`, and fails if the page does not have `count`.
_EXTRACT = """awk '/^```$$/ {{ inside = 0 }} inside && seen == {wanted}; /^```{language}$$/ {{ inside = 1; seen++ }}
END {{ if (seen != {count}) {{ print FILENAME, "has", seen, "{language} blocks" >"/dev/stderr"; exit 1 }} }}' $< >$@"""

# For each name of a language after a block's backquotes: its files' extension, and its library.
_LANGUAGES = {
    "c": (".c", "//xrt"),
    "cpp": (".cc", "//xrt/cxx"),
}

def page_tests(name, page, count, language = "c", deps = [], **kwargs):
    """Makes a test of each of the `count` blocks of `language` in `page`.

    Args:
      name: what the tests' names begin with.
      page: the Markdown file.
      count: how many such blocks it has.
      language: "c" or "cpp".
      deps: what they need besides xrt.
      **kwargs: for each test.
    """
    extension, library = _LANGUAGES[language]
    for number in range(1, count + 1):
        program = "{}_{}".format(name, number)
        native.genrule(
            name = program + "_source",
            srcs = [page],
            outs = [program + extension],
            cmd = _EXTRACT.format(wanted = number, count = count, language = language),
        )
        cc_test(
            name = program + "_test",
            size = "small",
            srcs = [program + extension],
            copts = ["-UNDEBUG"],
            features = ["-layering_check"],
            deps = [library] + deps,
            **kwargs
        )
