"""The trainer: JAX throughout. A robot never installs it."""
