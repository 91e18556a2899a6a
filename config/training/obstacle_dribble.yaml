format: 1
starts_from: dribble
first_noise: 0.35
million_steps: 80
schedule:
  difficulty: 1
  penalty_scale: 0.7
  entropy: {20: 0.001, 65: -0.002}
  desired_kl: {62: 0.015, 80: 0.004}
  encoder_rate: {40: 4.0e-4, 78: 5.0e-5}
  banked_starts: 0
  leash: 0.9
  patience: 3.5
  losses_per_second: 0.01
rewards:
  velocity: 0.6
  progress: 0.5
  heading: 0.4
  gaze: 0.2
  ball_seen: 0.3
  ball_velocity: 6
  ball_progress: 1.5
  near: 1.5
  in_band: 2
  too_far: -10
  stride: 1.8
  crowding: -8
  lost: -350  # once, as are the rest
  collision: -600
  fall: -600
