"""The Unitree link, the head servos, the remote and the camera."""
