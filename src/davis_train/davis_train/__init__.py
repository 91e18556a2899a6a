"""The trainer: JAX and MJX. A robot never installs it."""
