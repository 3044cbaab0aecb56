"""Compares Umbel with real ANTLR 4, over folders of grammars or ANTLR's own runtime tests."""
