# Reward weights per second that every skill shares; davis_train/gait.py defines the terms.
alive: 0.5
fall: -100  # once
stride: 2.5
short_step: -20
clearance: -15
slip: -0.6
impact: -10
flight: -1
tilt: -6
height: -15
wobble: -0.05
bounce: -0.7
posture: -0.6
limits: -3
limb_gap: -100
stance_width: -8
foot_flat: -1
action_rate: -0.03
overreach: -0.02
torque: -1.5e-5
