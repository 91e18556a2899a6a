"""The node graph, its launch glue and the `davis` command."""

__version__ = "0.1.0"
