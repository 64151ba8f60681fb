"""Builds the compiler without its own toolchain, which rules_go would otherwise ask for."""

bootstrap_flag = rule(implementation = lambda _ctx: [], build_setting = config.bool())

# The devices are reset so that choosing others does not build the compiler again.
_SETTINGS = {
    str(Label("//bazel/private:bootstrap")): True,
    str(Label("//bazel:devices")): ["multicore"],
}

_bootstrap = transition(
    implementation = lambda _settings, _attr: _SETTINGS,
    inputs = [],
    outputs = _SETTINGS.keys(),
)

def _bootstrapped_impl(ctx):
    program = ctx.actions.declare_file(ctx.label.name + "/accgo-cc")
    ctx.actions.symlink(output = program, target_file = ctx.file.compiler, is_executable = True)
    return [DefaultInfo(executable = program)]

bootstrapped = rule(
    implementation = _bootstrapped_impl,
    attrs = {"compiler": attr.label(allow_single_file = True, cfg = _bootstrap, mandatory = True)},
    executable = True,
)
