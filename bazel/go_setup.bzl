"""What a WORKSPACE file needs, after accgo_repositories, to build the compiler from source."""

load("@io_bazel_rules_go//go:deps.bzl", "go_register_toolchains", "go_rules_dependencies")
load("//bazel/private:go_modules.bzl", "go_modules_repository")

def accgo_go_setup(go_version = "host"):
    """Sets up rules_go and the modules in go.mod.

    Args:
      go_version: A version of Go to download, or "host". A workspace that already has @go_sdk keeps it.
    """
    if not native.existing_rule("go_sdk"):
        go_rules_dependencies()
        go_register_toolchains(version = go_version)
    go_modules_repository(name = "accgo_go_modules", sdk_root = "@go_sdk//:ROOT")
