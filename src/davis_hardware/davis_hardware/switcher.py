"""The robot's motion switcher, which says whether a built-in controller drives the motors and releases it.

The SDK's own client sleeps and blocks for up to two seconds a call. This one speaks the same messages without ever
waiting, so that it can share the bridge's loop.
"""

import json
import secrets

from unitree_sdk2py.idl.unitree_api.msg import dds_ as api

from davis_hardware.dds import Bus

REQUESTS, RESPONSES = "rt/api/motion_switcher/request", "rt/api/motion_switcher/response"
CHECK_MODE, RELEASE_MODE = 1001, 1003

ASK_PERIOD = 0.25  # s between requests
ANSWER_TIMEOUT = 2.0  # s for which an answer is believed
RELEASE_TIMEOUT = 5.0  # s for which a release is tried


class MotionSwitcher:
    """Keeps asking which built-in controller is active, and asks it to let go when told to."""

    def __init__(self, bus: Bus) -> None:
        self._address = bus.address
        self._requests = bus.writer(REQUESTS, api.Request_)
        self._responses = bus.reader(RESPONSES, api.Response_, keep=16)
        self._id = secrets.randbits(62)  # every client hears every response
        self._first_id = self._id
        self._asked = self._answered = self._release_until = -float("inf")
        self._code, self._mode = 0, ""

    def release(self, now: float) -> None:
        """Start releasing the built-in controller. The robot goes limp, so it must be hanging."""
        self._release_until = now + RELEASE_TIMEOUT

    def poll(self, now: float) -> None:
        """Read the answers and ask again when it is time."""
        while data := self._responses.take():
            self._hear(api.Response_.deserialize(data), now)
        if now - self._asked >= ASK_PERIOD:
            self._asked = now
            releasing = self._mode and now < self._release_until and self._id % 2
            self._id += 1
            identity = api.RequestIdentity_(self._id, RELEASE_MODE if releasing else CHECK_MODE)
            header = api.RequestHeader_(identity, api.RequestLease_(0), api.RequestPolicy_(0, False))
            self._requests.write(api.Request_(header, "{}", []).serialize())

    def controller(self, now: float) -> str | None:
        """Return the active controller's name, an empty one if there is none, or None if that is unknown."""
        return None if self._code or now - self._answered > ANSWER_TIMEOUT else self._mode

    def obstacle(self, now: float) -> str:
        """Say why the motors cannot be taken over, with the remedy; empty if they can."""
        if now - self._answered > ANSWER_TIMEOUT:
            return f"the motion switcher does not answer on {self._address}: check that the robot has finished booting"
        if self._code:
            return f"the motion switcher answers with error {self._code}: restart the robot"
        if not self._mode:
            return ""
        if now < self._release_until:
            return f"releasing the built-in controller {self._mode!r}"
        if self._release_until > -float("inf"):
            return f"the built-in controller {self._mode!r} did not let go: damp it with L2+B, then press L2+R2"
        return f"the built-in controller {self._mode!r} is active: hang the robot, confirm, and step to damped"

    def _hear(self, response: api.Response_, now: float) -> None:
        identity = response.header.identity
        if identity.api_id != CHECK_MODE or not self._first_id < identity.id <= self._id:
            return
        self._answered, self._code = now, response.header.status.code
        if self._code:
            return
        try:
            self._mode = str(json.loads(response.data)["name"])
        except (ValueError, KeyError, TypeError):
            self._mode = f"unreadable: {response.data[:40]}"
        if not self._mode:
            self._release_until = -float("inf")  # one confirmation releases once
