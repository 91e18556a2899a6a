"""Thin rclpy nodes that wire the core to topics."""
