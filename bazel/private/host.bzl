"""Finds clang, binutils and any installed accgo-cc on the machine."""

# These are the bounds of accgo-cc's own search.
_CLANG_NAMES = ["clang-%d" % version for version in range(32, 18, -1)] + ["clang"]

_BINUTILS = ["ar", "ld", "nm", "objcopy", "objdump", "strip"]

_BUILD = """\
package(default_visibility = ["//visibility:public"])

exports_files(["clang-version"])

{compiler}
"""

_INSTALLED = 'alias(name = "compiler", actual = "bin/accgo-cc")'

# The failure is put off, since a workspace that builds the compiler never asks for this one.
_MISSING = """\
genrule(
    name = "compiler",
    outs = ["bin/accgo-cc"],
    cmd = "echo 'accgo-cc is not on PATH. Install it, or name it with --repo_env=ACCGO_CC=FILE.' >&2; exit 1",
)"""

def _find(ctx, variable, names):
    chosen = ctx.getenv(variable)
    for name in [chosen] if chosen else names:
        path = ctx.path(name) if name.startswith("/") else ctx.which(name)
        if path and path.exists:
            return path
    return None

def _run(ctx, arguments):
    result = ctx.execute(arguments)
    if result.return_code != 0:
        fail("%s failed:\n%s" % (arguments[0], result.stderr))
    return result

def _include_directories(ctx, clang):
    """Lists each folder both as clang prints it and resolved, since dependency files have either."""
    directories = {}
    for language in ["c", "c++"]:
        report = _run(ctx, [clang, "-E", "-v", "-x", language, "/dev/null"]).stderr
        listing = report.partition("#include <...> search starts here:\n")[2].partition("End of search list.")[0]
        for line in listing.splitlines():
            directories[line.strip()] = True
            directories[str(ctx.path(line.strip()).realpath)] = True

    # The sanitizers' lists of exceptions are dependencies too.
    directories[_run(ctx, [clang, "-print-resource-dir"]).stdout.strip()] = True
    return directories.keys()

def _host_repository_impl(ctx):
    clang = _find(ctx, "ACCGO_CLANG", _CLANG_NAMES)
    if not clang:
        fail("accgo needs clang 19 or later. Install one, or name it with --repo_env=ACCGO_CLANG=FILE.")
    ctx.file("clang-version", _run(ctx, [clang, "--version"]).stdout)
    ctx.file("tools.bzl", "CLANG = %r\nBINUTILS = %r\nINCLUDE_DIRECTORIES = %r\n" % (
        str(clang),
        {name: str(ctx.which(name) or "/usr/bin/" + name) for name in _BINUTILS},
        _include_directories(ctx, clang),
    ))
    compiler = _find(ctx, "ACCGO_CC", ["accgo-cc"])
    if compiler:
        ctx.symlink(compiler, "bin/accgo-cc")
    ctx.file("BUILD.bazel", _BUILD.format(compiler = _INSTALLED if compiler else _MISSING))

host_repository = repository_rule(
    implementation = _host_repository_impl,
    configure = True,
    local = True,
)
