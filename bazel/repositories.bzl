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
        sha256 = "a729c8ed2447c90fe140077689079ca0acfb7580ec41637f312d650ce9d93d96",
        url = "https://github.com/bazel-contrib/rules_go/releases/download/v0.57.0/rules_go-v0.57.0.zip",
    )
