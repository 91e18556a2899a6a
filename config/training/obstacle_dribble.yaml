format: 1
starts_from: dribble
first_noise: 0.45
million_steps: 30
schedule:
  difficulty: 1
  penalty_scale: 0.8
  entropy: {0: 0.002, 20: -0.001}
  desired_kl: {20: 0.015, 30: 0.005}
  encoder_rate: {15: 5.0e-4, 30: 5.0e-5}
  banked_starts: 0
  leash: 1.1
  patience: 3.5
  losses_per_second: 0.01
rewards:
  velocity: 1.5
  progress: 1
  heading: 0.7
  gaze: 0.7
  ball_seen: 0.3
  ball_velocity: 3
  ball_progress: 2
  near: 1.5
  in_band: 1
  too_far: -4
  crowding: -4
  lost: -100  # once, as is the next
  collision: -150
