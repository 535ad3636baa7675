# For a ROCm fork of PyTorch. These rules are tried before those of `default`.
extends: default

keep_workflows: true

keep:
  - id: triton
    paths: [/.ci/docker/ci_commit_pins/triton.txt]
    reason: The fork builds its own Triton branch.

coupled:
  - [.ci/docker/ci_commit_pins/triton.txt, .ci/docker/triton_version.txt]
  - [.ci/docker/ci_commit_pins/triton-xpu.txt, .ci/docker/triton_xpu_version.txt]

rules:
  - id: version
    class: pin
    paths: [/version.txt]
    kinds: [content]
    resolve: upstream
    reason: The fork follows upstream's version number.

  # Upstream's copy lacks the fork's share of a generated file, so each rule names the command that puts it back.
  - id: generated-workflows
    class: generated
    paths: ["/.github/workflows/generated-*.yml"]
    regenerate: .github/regenerate.sh
  - id: generated-circleci
    class: generated
    paths: [/.circleci/config.yml]
    regenerate: .circleci/regenerate.sh
  - id: generated-c-shims
    class: generated
    paths: [/torch/csrc/inductor/aoti_torch/generated]
    regenerate: python torchgen/gen.py --update-aoti-c-shim
  - id: generated-patterns
    class: generated
    paths: [/torch/_inductor/fx_passes/serialized_patterns]
    regenerate: python torchgen/fuse/gen_patterns.py
  - id: generated-export-schema
    class: generated
    paths:
      - /torch/_export/serde/schema.yaml
      - /torch/_export/serde/export_schema.thrift
      - /torch/csrc/utils/generated_serialization_types.h
    regenerate: python scripts/export/update_schema.py --prefix .
  - id: generated-shape-functions
    class: generated
    paths: [/torch/csrc/jit/runtime/serialized_shape_function_registry.cpp]
    regenerate: python torchgen/shape_functions/gen_jit_shape_functions.py

  - id: conda-environments # named like pip's files, in another syntax
    class: requirements
    paths: ["/.github/requirements/conda-env-*"]
  - id: pytorch-pins
    class: pin
    paths: ["/.ci/docker/ci_commit_pins/*", "/.github/ci_commit_pins/*", "!*requirements*.txt", /related_commits]
    resolve: pins
  - id: pytorch-tests
    class: test
    paths:
      - /test
      - /torch/testing/_internal
      - /benchmarks/dynamo/ci_expected_accuracy
      - "!*requirements*.txt"
    kinds: [content, add/add, deleted-by-fork, deleted-by-upstream, rename]
  - id: pytorch-ci
    class: workflow
    paths: ["/.ci/**/*.sh", "/.jenkins/**/*.sh", "/.github/templates/*", "/.github/scripts/*.py"]
