"""The repositories that a WORKSPACE file needs for accgo."""

load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive")
load("@bazel_tools//tools/build_defs/repo:utils.bzl", "maybe")
load("//bazel/private:host.bzl", "host_repository")

def accgo_repositories():
    """Declares the machine's tools, and rules_go, which only a build from source fetches."""
    host_repository(name = "accgo_host")
    maybe(
        http_archive,
        name = "io_bazel_rules_go",
        sha256 = "68af54cb97fbdee5e5e8fe8d210d15a518f9d62abfd71620c3eaff3b26a5ff86",
        url = "https://github.com/bazel-contrib/rules_go/releases/download/v0.59.0/rules_go-v0.59.0.zip",
    )
