# For any fork. Conflicts that no rule matches are class `source` and go to the general resolvers.
rules:
  - id: submodules
    class: submodule
    kinds: [submodule]
  - id: requirements
    class: requirements
    paths: ["*requirements*.txt", "**/requirements/*.txt", "constraints*.txt"]
    resolve: requirements
  - id: hipify
    class: hipify-mapping
    paths: [cuda_to_hip_mappings.py]
    resolve: hipify
