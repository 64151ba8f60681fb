"""The targets of one of this repository's Go packages."""

load("@io_bazel_rules_go//go:def.bzl", "go_binary", "go_library", "go_test")

def go_package(is_command = False, deps = [], embedded = [], test_deps = None, test_needs_go = False):
    """Declares a library or a program that is named after its folder, and its test.

    Args:
      is_command: Whether the package is a main package.
      deps: What the sources import.
      embedded: Globs for the files that the sources embed.
      test_deps: What the tests import besides, or None if there are no tests.
      test_needs_go: Whether the tests run the go command on the checkout, which the sandbox lacks.
    """
    folder = native.package_name()
    name = folder.rpartition("/")[2]
    library = name + "_library" if is_command else name
    public = ["//visibility:public"]
    native.filegroup(name = "files", srcs = native.glob(["**"]), visibility = ["//:__subpackages__"])
    go_library(
        name = library,
        srcs = native.glob(["*.go"], exclude = ["*_test.go"], allow_empty = True),
        embedsrcs = native.glob(embedded, allow_empty = True),
        importpath = "accgo/" + folder,
        visibility = ["//:__subpackages__"] if folder.startswith("internal/") else public,
        deps = deps,
    )
    if is_command:
        go_binary(name = name, embed = [library], pure = "on", visibility = public)
    if test_deps != None:
        go_test(
            name = name + "_test",
            size = "large",
            srcs = native.glob(["*_test.go"]),
            data = [":files", "//:test_data", "//cmd/accgo-cc"],
            embed = [library],
            env = {"ACCGO_CC": "../" * len(folder.split("/")) + "$(rootpath //cmd/accgo-cc)"},
            pure = "on",
            tags = ["manual"] if test_needs_go else [],
            deps = test_deps,
        )
