"""The robot, its observations, models and safety rules, free of ROS, the SDK and any simulator."""
