# `make demo` and `make test` set everything up in .venv. They use the sourced ROS 2 if there is one.
PYTHON ?= python3
VENV ?= .venv
# Where Cyclone DDS 0.10 is installed; its Python binding is compiled against it.
CYCLONEDDS_PREFIX ?= /usr
# The robot's computer, for `make wheelhouse`: Ubuntu 22.04.
ROBOT_PYTHON ?= 3.10
ROBOT_GLIBC ?= 35

SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.NOTPARALLEL:
.PHONY: demo gazebo install-gazebo recording wheelhouse setup lint format build test test-slow test-all clean

BIN := $(VENV)/bin
READY := $(VENV)/ready-$(or $(ROS_DISTRO),wheels)
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
SYSTEM_PACKAGES := gcc python3-dev python3-venv libosmesa6 libusb-1.0-0 \
	$(if $(filter /usr,$(CYCLONEDDS_PREFIX)),cyclonedds-dev cyclonedds-tools)
RUNTIME_EXTRAS := unitree realsense view import
# The SDK asks for a second OpenCV, which would overwrite ours.
EXCLUDED := opencv-python $(if $(ROS_DISTRO),$(shell grep -o 'ros-jazzy-[a-z-]*' pyproject.toml))
# The trainer needs Python 3.11.
UNSUPPORTED = $(if $(findstring 3.10.,$(shell $(BIN)/python --version)),--packages-skip davis_train)

export PATH := $(abspath $(BIN)):$(PATH)
export CYCLONEDDS_HOME := $(abspath $(VENV))/cyclonedds

apt_install = dpkg -s $(1) &>/dev/null || { $(SUDO) apt-get update -qq && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(1); }
pip_install = $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode \
	--excludes <(printf '%s\n' $(EXCLUDED)) --editable . --requirements pyproject.toml $(addprefix --extra=,$(1))
colcon_test = $(BIN)/colcon test $(UNSUPPORTED) --executor sequential --return-code-on-test-failure \
	--event-handlers console_direct+ --pytest-args -m '$(1)'

demo: setup
	$(BIN)/davis run penalty link:=unitree trials:=3 record:=runs

gazebo: install-gazebo
	$(BIN)/davis eval penalty --sim gazebo --trials 12

install-gazebo: setup
	@$(call apt_install,libegl1 libgl1-mesa-dri)
	$(BIN)/davis gazebo --install

# Remakes the stored run that the replay test compares with, after the shipped models have changed.
recording: setup
	$(BIN)/python src/davis_eval/test/stored_run.py

# Everything that the robot's computer needs to install DAVIS offline: see docs/install.md.
wheelhouse: $(READY)
	rm -rf wheelhouse
	$(BIN)/uv build --quiet --wheel --out-dir wheelhouse
	$(BIN)/uv pip compile --quiet pyproject.toml $(addprefix --extra=,$(RUNTIME_EXTRAS)) --no-header --no-annotate \
		--python-version=$(ROBOT_PYTHON) --python-platform=aarch64-manylinux_2_$(ROBOT_GLIBC) \
		--only-binary=:all: --no-binary=cyclonedds --excludes <(echo opencv-python) > wheelhouse/requirements.txt
	$(BIN)/pip download --quiet --no-deps --dest wheelhouse --python-version=$(ROBOT_PYTHON) \
		$$(seq -f --platform=manylinux_2_%g_aarch64 17 $(ROBOT_GLIBC)) --platform=manylinux2014_aarch64 \
		--requirement wheelhouse/requirements.txt setuptools wheel

setup: $(READY)-runtime

test: lint build
	$(call colcon_test,not slow)

test-slow: build install-gazebo
	@$(call apt_install,chromium chromium-driver)
	$(call colcon_test,slow)

test-all: test test-slow

lint: $(READY)-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: $(READY)-dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

build: $(READY)-dev
	$(BIN)/colcon build

clean:
	rm -rf $(VENV) build install log wheelhouse

$(READY):
	@$(PYTHON) -c 'import sys; (3, 10) <= sys.version_info < (3, 13) or sys.exit("DAVIS needs Python 3.10 to 3.12: try make PYTHON=python3.12")'
	@$(call apt_install,$(SYSTEM_PACKAGES))
	@echo 'Setting up $(VENV)'
	@$(PYTHON) -m venv --clear $(if $(ROS_DISTRO),--system-site-packages) $(VENV)
	@$(BIN)/pip install --quiet --ignore-installed 'uv>=0.10'
	@mkdir $(VENV)/cyclonedds
	@ln -s $(addprefix $(CYCLONEDDS_PREFIX)/,include bin) $(VENV)/cyclonedds
	@ln -s $(CYCLONEDDS_PREFIX)/lib/$$(gcc -dumpmachine) $(VENV)/cyclonedds/lib
ifdef ROS_DISTRO
	@# ROS' own `ros2` runs the system's Python, in which a launch file would not find our dependencies.
	@printf '#!/bin/sh\nexec "%s" "%s" "$$@"\n' "$(abspath $(BIN))/python" "$$(type -ap ros2 | tail -1)" > $(BIN)/ros2
	@chmod +x $(BIN)/ros2
endif
	@# A cached build of the binding would look for its library in another environment.
	@$(BIN)/uv cache clean --quiet cyclonedds
	@touch $@

$(READY)-runtime: $(READY) pyproject.toml
	@echo 'Installing DAVIS and its dependencies'
	@$(call pip_install,$(RUNTIME_EXTRAS))
	@touch $@

$(READY)-dev: $(READY)-runtime
	@echo 'Installing the trainer and the test tools'
	@$(call pip_install,train dev)
	@touch $@
