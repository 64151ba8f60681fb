"""A C and C++ toolchain whose compiler is accgo-cc."""

load("@rules_cc//cc:defs.bzl", "cc_toolchain")
load("//bazel/private:bootstrap.bzl", "bootstrapped")
load("//bazel/private:config.bzl", "runtime", "toolchain_config")

def accgo_toolchain(name, compiler, **kwargs):
    """Declares a toolchain for register_toolchains or --extra_toolchains.

    Args:
      name: The toolchain's name.
      compiler: An accgo-cc, as a file or as a target that builds one.
      **kwargs: Passed to the toolchain rule.
    """
    on_demand = {"tags": ["manual"]}
    bootstrapped(name = name + "_compiler", compiler = compiler, **on_demand)
    runtime(name = name + "_runtime", compiler = name + "_compiler", **on_demand)
    toolchain_config(name = name + "_config", runtime = name + "_runtime", **on_demand)
    native.filegroup(name = name + "_no_files")
    cc_toolchain(
        name = name + "_cc",
        toolchain_config = name + "_config",
        all_files = name + "_config",
        as_files = name + "_config",
        compiler_files = name + "_config",
        linker_files = name + "_config",
        dwp_files = name + "_no_files",
        objcopy_files = name + "_no_files",
        strip_files = name + "_no_files",
        supports_param_files = True,
        **on_demand
    )
    native.toolchain(
        name = name,
        toolchain = name + "_cc",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
        target_compatible_with = [Label("@platforms//os:linux")],
        target_settings = [Label("//bazel/private:not_bootstrapping")],
        **kwargs
    )
