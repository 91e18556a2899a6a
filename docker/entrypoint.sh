#!/bin/bash
# Runs a command with ROS 2 and DAVIS on the path.
set -e
source /opt/davis/install/setup.bash
source /opt/davis/.venv/bin/activate
exec "$@"
