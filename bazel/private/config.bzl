"""Tells Bazel's C++ rules how to run accgo-cc, and builds the runtime that they link."""

load("@accgo_host//:tools.bzl", "BINUTILS", "CLANG", "INCLUDE_DIRECTORIES")
load("@bazel_tools//tools/build_defs/cc:action_names.bzl", "ACTION_NAMES")
load(
    "@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl",
    "action_config",
    "env_entry",
    "env_set",
    "feature",
    "flag_group",
    "flag_set",
    "tool",
    "tool_path",
)

# The rules_cc that Bazel 7 gives a WORKSPACE has these only in defs.bzl.
load("@rules_cc//cc:defs.bzl", "CcToolchainConfigInfo", "cc_common")

_DevicesInfo = provider("The devices to build for.", fields = ["option"])

_RuntimeInfo = provider("A compiler and the runtime that it built.", fields = ["compiler", "folder"])

devices_flag = rule(
    implementation = lambda ctx: [_DevicesInfo(option = "-acc=" + ",".join(ctx.build_setting_value))],
    build_setting = config.string_list(flag = True),
)

_ENVIRONMENT = {"ACCGO_CLANG": CLANG, "PATH": BINUTILS["ld"].rpartition("/")[0]}

def _runtime_impl(ctx):
    runtime = ctx.actions.declare_directory(ctx.label.name)
    ctx.actions.run(
        executable = ctx.executable.compiler,
        arguments = [ctx.attr._devices[_DevicesInfo].option, "--emit-runtime=" + runtime.path],
        inputs = [ctx.file._clang_version],
        outputs = [runtime],
        env = _ENVIRONMENT,
        mnemonic = "AccgoRuntime",
        progress_message = "Building the OpenACC runtime",
    )
    return [
        DefaultInfo(files = depset([runtime, ctx.executable.compiler, ctx.file._clang_version])),
        _RuntimeInfo(compiler = ctx.executable.compiler, folder = runtime),
    ]

runtime = rule(
    doc = "Builds the runtime. Its files are all that a run of the compiler needs.",
    implementation = _runtime_impl,
    attrs = {
        "compiler": attr.label(cfg = "target", executable = True, mandatory = True),
        "_devices": attr.label(default = "//bazel:devices"),
        # As an input of every action, this keeps a cache from mixing the work of two clangs.
        "_clang_version": attr.label(default = "@accgo_host//:clang-version", allow_single_file = True),
    },
)

_COMPILES = [
    ACTION_NAMES.assemble,
    ACTION_NAMES.preprocess_assemble,
    ACTION_NAMES.c_compile,
    ACTION_NAMES.cpp_compile,
    ACTION_NAMES.linkstamp_compile,
]

_LINKS = [
    ACTION_NAMES.cpp_link_executable,
    ACTION_NAMES.cpp_link_dynamic_library,
    ACTION_NAMES.cpp_link_nodeps_dynamic_library,
]

# Bazel defines these features itself. They put the files and the user's options on the command line.
_COMPILE_FEATURES = ["user_compile_flags", "compiler_input_flags", "compiler_output_flags"]
_LINK_FEATURES = [
    "strip_debug_symbols",
    "shared_flag",
    "linkstamps",
    "output_execpath_flags",
    "runtime_library_search_directories",
    "library_search_directories",
    "libraries_to_link",
    "user_link_flags",
    "linker_param_file",
]

def _flags(actions, *flags):
    return flag_set(actions = actions, flag_groups = [flag_group(flags = list(flags))])

def _features(devices, runtime):
    fixed_dates = ['-D__%s__="redacted"' % name for name in ["DATE", "TIME", "TIMESTAMP"]]
    return [
        feature(name = "supports_pic", enabled = True),
        feature(name = "supports_dynamic_linker", enabled = True),
        feature(
            name = "accgo",
            enabled = True,
            env_sets = [env_set(
                actions = _COMPILES + _LINKS,
                env_entries = [env_entry(key = key, value = value) for key, value in _ENVIRONMENT.items()],
            )],
            flag_sets = [
                _flags(_COMPILES + _LINKS, devices, "--runtime=" + runtime.path),
                _flags(_COMPILES, "-ffile-compilation-dir=.", "-Wno-builtin-macro-redefined", *fixed_dates),
                _flags(_LINKS, "-Wl,--push-state,--as-needed", "-lstdc++", "-lm", "-Wl,--pop-state"),
            ],
        ),
        feature(name = "opt", flag_sets = [_flags(_COMPILES, "-O2", "-DNDEBUG")]),
        feature(name = "dbg", flag_sets = [_flags(_COMPILES, "-g")]),
    ]

def _toolchain_config_impl(ctx):
    runtime = ctx.attr.runtime[_RuntimeInfo]
    compiler = tool(tool = runtime.compiler)
    return [DefaultInfo(files = depset(ctx.files.runtime)), cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        toolchain_identifier = ctx.label.name,
        compiler = "clang",
        target_cpu = "local",
        target_libc = "local",
        target_system_name = "local",
        cxx_builtin_include_directories = INCLUDE_DIRECTORIES,
        features = _features(ctx.attr._devices[_DevicesInfo].option, runtime.folder),
        action_configs = [
            action_config(action_name = action, enabled = True, tools = [compiler], implies = implied)
            for actions, implied in [(_COMPILES, _COMPILE_FEATURES), (_LINKS, _LINK_FEATURES)]
            for action in actions
        ],
        tool_paths = [
            tool_path(name = name, path = path)
            for name, path in (BINUTILS | {"gcc": CLANG, "cpp": CLANG}).items()
        ],
    )]

toolchain_config = rule(
    implementation = _toolchain_config_impl,
    attrs = {
        # cc_toolchain takes its files in the exec configuration, and the options must name those same files.
        "runtime": attr.label(cfg = "exec", mandatory = True),
        "_devices": attr.label(default = "//bazel:devices"),
    },
    provides = [CcToolchainConfigInfo],
)
