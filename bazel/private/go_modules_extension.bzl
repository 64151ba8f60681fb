"""Gives MODULE.bazel the repository of Go modules, fetched with the workspace's own Go."""

load("@go_host_compatible_sdk_label//:defs.bzl", "HOST_COMPATIBLE_SDK")
load(":go_modules.bzl", "go_modules_repository")

def _go_modules_impl(ctx):
    go_modules_repository(name = "accgo_go_modules", sdk_root = HOST_COMPATIBLE_SDK)
    return ctx.extension_metadata(reproducible = True)

go_modules = module_extension(implementation = _go_modules_impl)
