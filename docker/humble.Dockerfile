# The robot's Jetson (arm64), whose stock system is too old. Inference runs on the CPU. Build from the repository's root.
FROM ros:humble-ros-base

WORKDIR /opt/davis
COPY . .
RUN docker/install.sh

WORKDIR /data
ENTRYPOINT ["/opt/davis/docker/entrypoint.sh"]
CMD ["davis", "--help"]
