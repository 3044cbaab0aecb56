"""Checks the CUDA grammar on real files, and against clang and tree-sitter-cuda."""
