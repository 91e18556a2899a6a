# A workstation: simulation, reports and RViz, or a laptop tethered to the robot. Build from the repository's root.
FROM osrf/ros:jazzy-desktop

WORKDIR /opt/davis
COPY . .
RUN docker/install.sh

WORKDIR /data
ENTRYPOINT ["/opt/davis/docker/entrypoint.sh"]
CMD ["davis", "--help"]
