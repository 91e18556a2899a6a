#!/bin/bash
# Installs DAVIS into a ROS 2 base image. The arguments go to make.
set -e
source "/opt/ros/$ROS_DISTRO/setup.bash"

apt-get update
apt-get install --yes --no-install-recommends "ros-$ROS_DISTRO-cyclonedds" "ros-$ROS_DISTRO-rosbag2-storage-mcap"
UV_NO_CACHE=1 make setup "$@"
.venv/bin/python -m colcon build
rm -rf build log /var/lib/apt/lists/*
