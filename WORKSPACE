workspace(name = "accgo")

load("//bazel:repositories.bzl", "accgo_repositories")

accgo_repositories()

load("//bazel:go_setup.bzl", "accgo_go_setup")

accgo_go_setup()
