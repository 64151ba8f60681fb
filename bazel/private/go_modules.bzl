"""Makes a go_library of each outside package. The go command fetches them, so go.sum is the only pin."""

load(":go_imports.bzl", "OUTSIDE_IMPORTS")

_BUILD = """\
load("@io_bazel_rules_go//go:def.bzl", "go_library")

go_library(
    name = {name},
    srcs = {sources},
    embedsrcs = {embedded},
    importpath = {path},
    visibility = ["//visibility:public"],
    deps = {deps},
)
"""

def _run(ctx, arguments, **kwargs):
    result = ctx.execute(arguments, **kwargs)
    if result.return_code != 0:
        fail("%s failed:\n%s" % (arguments[0], result.stderr))
    return result.stdout

def _list_packages(ctx):
    for name in ["go.mod", "go.sum"]:
        ctx.file(name, ctx.read(Label("//:" + name)))
    sdk = ctx.path(ctx.attr.sdk_root).dirname
    listing = _run(
        ctx,
        [sdk.get_child("bin", "go"), "list", "-deps", "-json"] + OUTSIDE_IMPORTS,
        environment = {"CGO_ENABLED": "0", "GOFLAGS": "-mod=readonly", "GOROOT": str(sdk), "GOWORK": "off"},
    )

    # The listing is a run of objects, each closed at the start of a line.
    packages = json.decode("[%s]" % listing.replace("\n}\n{", "\n},\n{"))
    return {package["ImportPath"]: package for package in packages if not package.get("Standard")}

def _go_modules_repository_impl(ctx):
    packages = _list_packages(ctx)
    for path, package in packages.items():
        sources = package["GoFiles"] + package.get("SFiles", []) + package.get("HFiles", [])
        embedded = package.get("EmbedFiles", [])
        ctx.file(path + "/BUILD.bazel", _BUILD.format(
            name = repr(path.rpartition("/")[2]),
            sources = sources,
            embedded = embedded,
            path = repr(path),
            deps = ["//" + imported for imported in package.get("Imports", []) if imported in packages],
        ))
        copy = ["cp", "--parents", "--no-preserve=mode", "-t", ctx.path(path)]
        _run(ctx, copy + sources + embedded, working_directory = package["Dir"])

go_modules_repository = repository_rule(
    implementation = _go_modules_repository_impl,
    attrs = {"sdk_root": attr.label(doc = "The ROOT file of a Go SDK.", mandatory = True)},
)
