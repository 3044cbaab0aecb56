"""Compares the bundled MLIR with mlir-opt."""
