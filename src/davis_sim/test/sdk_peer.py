"""Programs that use only the Unitree SDK's own classes. `python sdk_peer.py robot|client DOMAIN` prints JSON."""

import json
import sys
import time

from unitree_sdk2py.comm.motion_switcher.motion_switcher_client import MotionSwitcherClient
from unitree_sdk2py.core import channel
from unitree_sdk2py.idl import default
from unitree_sdk2py.idl.unitree_go.msg.dds_ import MotorCmds_, MotorStates_
from unitree_sdk2py.idl.unitree_hg.msg.dds_ import LowCmd_, LowState_
from unitree_sdk2py.rpc.server import Server
from unitree_sdk2py.utils.crc import CRC

PATIENCE = 30  # s


def opened(kind, topic, message_type, *arguments):
    end = kind(topic, message_type)
    end.Init(*arguments)
    return end


def robot():
    """Be a robot whose left knee reads 0.5 rad, until both the body and the head have been given a position."""
    heard, mode = {}, {"form": "0", "name": "ai"}
    switcher = Server("motion_switcher")
    switcher.Init()
    switcher._RegistHandler(1001, lambda _: (0, json.dumps(mode)), False)
    switcher._RegistHandler(1003, lambda _: (mode.update(name="") or 0, ""), False)
    switcher.Start()
    ends = [
        opened(channel.ChannelPublisher, "rt/lowstate", LowState_),
        opened(channel.ChannelPublisher, "rt/g1_comp_servo/state", MotorStates_),
        opened(channel.ChannelSubscriber, "rt/lowcmd", LowCmd_, lambda body: heard.update(body=body)),
        opened(channel.ChannelSubscriber, "rt/g1_comp_servo/cmd", MotorCmds_, lambda head: heard.update(head=head)),
    ]
    state, servos = default.unitree_hg_msg_dds__LowState_(), [default.unitree_go_msg_dds__MotorState_() for _ in "yp"]
    state.mode_machine, state.imu_state.quaternion, state.motor_state[3].q, servos[1].q = 4, [1, 0, 0, 0], 0.5, 30.0
    for motor in state.motor_state:
        motor.mode = 1
    for state.tick in range(0, PATIENCE * 1000, 10):
        if len(heard) == 2 and (body := heard["body"]).motor_cmd[0].kp and (head := heard["head"]).cmds[0].mode:
            knee = body.motor_cmd[3]
            sound = body.crc == CRC().Crc(body) and body.mode_machine == 4
            return {"sound": sound, "knee": [knee.q, knee.kp, knee.kd], "head": [one.q for one in head.cmds]} | mode
        state.crc = CRC().Crc(state)
        ends[1].Write(MotorStates_(servos))
        ends[0].Write(state)
        time.sleep(0.01)
    return {}


def client():
    """Take the robot over as Unitree's examples do, and bend its left knee."""
    switcher, states, names = MotionSwitcherClient(), [], []
    switcher.SetTimeout(1.0)
    switcher.Init()
    ends = [
        opened(channel.ChannelPublisher, "rt/lowcmd", LowCmd_),
        opened(channel.ChannelSubscriber, "rt/lowstate", LowState_, states.append),
    ]
    for _ in range(PATIENCE):
        code, mode = switcher.CheckMode()
        names += [] if code else [mode["name"]]
        if states and names and not names[-1]:
            break
        if names:
            switcher.ReleaseMode()
    state, command = states[-1], default.unitree_hg_msg_dds__LowCmd_()
    command.mode_machine, knee = state.mode_machine, command.motor_cmd[3]
    knee.mode, knee.q, knee.kp = 1, 1.25, 50.0
    command.crc = CRC().Crc(command)
    for _ in range(20):
        ends[0].Write(command, 1.0)
        time.sleep(0.01)
    return {"sound": state.crc == CRC().Crc(state), "first": names[0], "last": names[-1]}


if __name__ == "__main__":
    channel.ChannelConfigHasInterface = channel.ChannelConfigHasInterface.replace("/tmp/cdds.LOG", "/dev/null")
    channel.ChannelFactoryInitialize(int(sys.argv[2]), "lo")
    print(json.dumps({"robot": robot, "client": client}[sys.argv[1]]()), flush=True)
    time.sleep(PATIENCE)  # it is killed, since the SDK's listeners can hang an exit
