"""The named events that checks raise, and the class that fixes the reaction to each."""

from enum import Enum, IntEnum


class State(IntEnum):
    """The rungs that the operator steps through, lowest first."""

    PASSIVE = 0
    DAMPED = 1
    STAND = 2
    WALK = 3
    SKILL = 4

    @property
    def balancing(self) -> bool:
        """Whether a policy keeps the robot upright, so that it may be off the gantry."""
        return self >= State.WALK


class Reaction(IntEnum):
    """What an event does, mildest first."""

    WARNING = 0
    BLOCK = 1
    SOFT_STOP = 2
    HARD_STOP = 3

    @property
    def label(self) -> str:
        """The name as the operator reads it."""
        return self.name.lower().replace("_", " ")


class Event(Enum):
    """Something that a check found: its class, the lowest state that it bars, and what the operator reads.

    An event blocks the step into any state that it bars. A stop also acts on a robot that is in one already.
    """

    EMERGENCY_STOP = Reaction.HARD_STOP, State.DAMPED, "the emergency stop was pressed"
    FALL = Reaction.HARD_STOP, State.STAND, "the robot is not upright"
    STATE_STALE = Reaction.HARD_STOP, State.DAMPED, "the robot sends no state"
    STATE_FROZEN = Reaction.HARD_STOP, State.DAMPED, "the robot repeats one state"
    STATE_CORRUPT = Reaction.HARD_STOP, State.DAMPED, "the robot's state is corrupt"
    JOINT_POSITION = Reaction.HARD_STOP, State.STAND, "a joint is past its limit"
    JOINT_SPEED = Reaction.HARD_STOP, State.STAND, "a joint is too fast"
    JOINT_TORQUE = Reaction.HARD_STOP, State.STAND, "a joint is overloaded"
    MOTOR_FAULT = Reaction.HARD_STOP, State.STAND, "a motor reports a fault"
    MOTOR_HOT = Reaction.HARD_STOP, State.STAND, "a motor is about to cut out"
    BAD_ACTION = Reaction.HARD_STOP, State.STAND, "a joint target is not finite or is out of range"
    POLICY_GONE = Reaction.HARD_STOP, State.STAND, "proprioception or the policy does not answer"
    BRIDGE_GONE = Reaction.HARD_STOP, State.DAMPED, "the bridge is silent or was frozen"
    WATCHDOG_GONE = Reaction.HARD_STOP, State.STAND, "the bridge had no fresh command from the watchdog"

    HALT = Reaction.SOFT_STOP, State.WALK, "the operator asked for a halt"
    SHUTDOWN = Reaction.SOFT_STOP, State.DAMPED, "the run is ending: attach the gantry and confirm"
    MOTOR_WARM = Reaction.SOFT_STOP, State.STAND, "a motor is warm: attach the gantry"
    BATTERY_EMPTY = Reaction.SOFT_STOP, State.STAND, "the battery is nearly empty: attach the gantry"
    LOOP_LATE = Reaction.SOFT_STOP, State.WALK, "the control loop keeps running late"
    PAD_LOST = Reaction.SOFT_STOP, State.DAMPED, "no remote or pad is heard"
    PAD_STUCK = Reaction.SOFT_STOP, State.WALK, "the pad repeats one deflection"
    JOYSTICK_GONE = Reaction.SOFT_STOP, State.DAMPED, "the joystick node is silent"
    DEPTH_GONE = Reaction.SOFT_STOP, State.SKILL, "the depth node is silent"
    DEPTH_STALE = Reaction.SOFT_STOP, State.SKILL, "no fresh depth frame"
    DEPTH_FROZEN = Reaction.SOFT_STOP, State.SKILL, "the camera repeats one frame"
    DEPTH_EMPTY = Reaction.SOFT_STOP, State.SKILL, "the lens is covered or the depth is mostly empty"
    CAMERA_FAULT = Reaction.SOFT_STOP, State.SKILL, "the camera cannot be used"
    HEAD_DEAD = Reaction.SOFT_STOP, State.SKILL, "a head servo is silent or does not follow"
    BALL_LOST = Reaction.SOFT_STOP, State.SKILL, "the ball was not found"

    WRONG_MACHINE = Reaction.BLOCK, State.DAMPED, "the robot is of another type"
    SECOND_WRITER = Reaction.BLOCK, State.DAMPED, "another program sends motor commands"
    BUILT_IN_ACTIVE = Reaction.BLOCK, State.STAND, "the built-in controller is active"
    RAMPING = Reaction.BLOCK, State.WALK, "the robot is still moving to its standing pose"
    FEET_UNLOADED = Reaction.BLOCK, State.WALK, "the feet carry no load: lower the gantry"
    BATTERY_LOW = Reaction.BLOCK, State.SKILL, "the battery is low"
    NO_SKILL = Reaction.BLOCK, State.SKILL, "no skill is loaded"
    UNCALIBRATED = Reaction.BLOCK, State.SKILL, "the head is not calibrated: run davis calibrate"
    FLOOR_MISMATCH = Reaction.BLOCK, State.SKILL, "the floor is not where the calibration expects it"

    MOTOR_WARMING = Reaction.WARNING, None, "a motor is warming up"
    PAD_UNKNOWN = Reaction.WARNING, None, "a pad of unknown layout is ignored"
    RECORDER_GONE = Reaction.WARNING, None, "the recorder is silent"
    RECORDING_FAILED = Reaction.WARNING, None, "the recording is losing data"
    DISK_FILLING = Reaction.WARNING, None, "the disk is filling up"
    VIEWER_GONE = Reaction.WARNING, None, "the viewer is silent"

    def __init__(self, reaction: Reaction, bars: State | None, text: str) -> None:
        """Name the three parts of the member's value."""
        self.reaction, self.bars, self.text = reaction, bars, text

    def describe(self, detail: str) -> str:
        """Return the sentence that the operator reads."""
        return f"{self.text} ({detail})" if detail else self.text


Findings = dict[Event, str]
"""Events that hold now, each with a detail such as the joint's name; the detail may be empty."""
