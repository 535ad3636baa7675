# For any fork. The first rule that matches a conflict wins. One that matches none is of class `source`.
rules:
  - id: submodules
    class: submodule
    kinds: [submodule]
  - id: gitmodules
    class: submodule
    paths: [.gitmodules]
    resolve: pins
  - id: requirements
    class: requirements
    paths:
      - "*requirements*.txt"
      - "requirements*.in"
      - "constraints*.txt"
      - "**/requirements/**/*.txt"
      - "**/requirements/**/*.in"
    resolve: requirements
  - id: hipify
    class: hipify-mapping
    paths: [cuda_to_hip_mappings.py]
    resolve: hipify
  - id: pins
    class: pin
    paths: [related_commits, "**/ci_commit_pins/*", version.txt, "*[_-]version.txt", "*-hash.txt", /VERSION]
    resolve: pins
  - id: workflows
    class: workflow
    paths: [/.github/workflows, /.github/actions, /.circleci, /.buildkite, /.azuredevops, /.gitlab-ci.yml, Jenkinsfile]
  - id: build
    class: build
    paths:
      - CMakeLists.txt
      - "*.cmake"
      - "*.cmake.in"
      - Makefile
      - "*.bazel"
      - "*.bzl"
      - setup.py
      - setup.cfg
      - pyproject.toml
      - MANIFEST.in
      - "Dockerfile*"
      - "*.Dockerfile"
  - id: tests
    class: test
    paths: [test/, tests/, unittest/, "test_*.py", "*_test.*", conftest.py]
  - id: docs
    class: docs
    paths: [/docs, /doc, "*.md", "*.rst"]
