"""Runners that compare Umbel with the tools whose grammars it runs."""
