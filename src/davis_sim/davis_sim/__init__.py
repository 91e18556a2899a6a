"""Simulated worlds, and the simulated robot's end of each link."""
