# The robot's Jetson (arm64), whose stock system is too old. Inference runs on the CPU. Build from the repository's root.
FROM ros:humble-ros-base

WORKDIR /opt/davis
COPY . .
# Ubuntu 22.04's own Cyclone DDS is 0.8; the one that ROS ships is 0.10, as the robot needs.
RUN docker/install.sh CYCLONEDDS_PREFIX=/opt/ros/humble

WORKDIR /data
ENTRYPOINT ["/opt/davis/docker/entrypoint.sh"]
CMD ["davis", "--help"]
