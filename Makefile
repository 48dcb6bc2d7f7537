# ONNX Runtime and ROS have no wheels for a newer Python than this one.
PINNED_PYTHON := python$(file < .python-version)
PYTHON ?= $(if $(shell $(PINNED_PYTHON) -V 2>/dev/null),$(PINNED_PYTHON),python3)
# The release that the tests and the figures in docs/ use. The package itself takes a wide range.
TORCH ?= torch==2.16.0

# .venv brings its own ROS, which must not meet a sourced one.
ifdef ROS_DISTRO
ISOLATED := env -u ROS_DISTRO -u PYTHONPATH -u LD_LIBRARY_PATH -u AMENT_PREFIX_PATH \
	-u CMAKE_PREFIX_PATH -u RMW_IMPLEMENTATION
endif
BIN := $(ISOLATED) .venv/bin
# Most of these modules are never imported, and Python compiles the others when they are.
INSTALL := $(BIN)/pip install --no-compile
PACKAGING := Makefile pyproject.toml requirements.txt setup.py
# Otherwise, to a script beside a clone named srrt, the clone itself would be that package.
LINK_MESSAGES = echo "$(CURDIR)/standin" > "$$(echo .venv/lib/python*/site-packages)/srrt_messages.pth"
ROBOT_PYTHON := $(CURDIR)/install/venv/bin/python

.PHONY: demo test lint chromium debian-chromium robot

demo: .venv/demo-installed
	$(BIN)/srrt-ros demo --once --render build/demo.mp4 $(ARGS)

# PASSIVE, because one worker's waiting threads would otherwise spin on the other's core.
test:
	$(MAKE) --jobs=2 --no-print-directory lint chromium
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest --numprocesses=2 --dist=loadgroup $(ARGS)

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# For the console's tests: the one on the path, else Debian's for root, else Playwright's own.
chromium: .venv/test-installed debian-chromium
	@command -v chromium >/dev/null || $(BIN)/playwright install --only-shell chromium

debian-chromium:
	@if ! command -v chromium >/dev/null && [ "$$(id -u)" = 0 ] && \
		grep -qsx ID=debian /etc/os-release; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq --no-install-recommends chromium fonts-dejavu-core; fi

# rclpy loads only in the Python that ROS was built for.
robot: PYTHON = python3
robot:
	$(if $(ROS_DISTRO),,$(error Source ROS first: . /opt/ros/<distribution>/setup.bash))
	$(PYTHON) -m venv --system-site-packages --without-pip install/venv
	"$(ROBOT_PYTHON)" scripts/install_missing.py
	colcon build --cmake-args -DCMAKE_BUILD_TYPE=Release "-DPython3_EXECUTABLE=$(ROBOT_PYTHON)"
	@echo "Now: . install/setup.bash && ros2 launch srrt tracker.launch.py image:=<topic>"

.venv/bin/pip:
	$(ISOLATED) $(PYTHON) -m venv .venv

.venv/demo-installed: $(PACKAGING) | .venv/bin/pip
	$(INSTALL) "$(TORCH)" --editable ".[ros]"
	$(LINK_MESSAGES)
	touch $@

# Later releases of vot-toolkit refuse single-object trackers in their reset protocol.
.venv/test-installed: $(PACKAGING) | .venv/bin/pip
	$(INSTALL) "$(TORCH)" --editable ".[ros,peers,test]"
	$(INSTALL) --no-deps vot-toolkit==0.7.4
	$(LINK_MESSAGES)
	touch $@ .venv/demo-installed
