"""Compares Umbel with the parsers and scanners that Bison and Flex generate."""
