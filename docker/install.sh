#!/bin/bash
# Installs DAVIS into a ROS 2 base image.
set -e
source "/opt/ros/$ROS_DISTRO/setup.bash"

# Ubuntu 22.04's own Cyclone DDS is 0.8; the one that ROS ships is 0.10, as the robot needs.
apt-get update
apt-get install --yes --no-install-recommends "ros-$ROS_DISTRO-cyclonedds" "ros-$ROS_DISTRO-rosbag2-storage-mcap"
UV_NO_CACHE=1 make setup CYCLONEDDS_PREFIX="/opt/ros/$ROS_DISTRO"
.venv/bin/python -m colcon build
rm -rf build log /var/lib/apt/lists/*
