format: 1
starts_from: dribble
first_noise: 0.28
million_steps: 40
orthogonal_steps: true
schedule:
  difficulty: 1
  penalty_scale: 0.7
  entropy: {10: 0.0, 28: -0.004}
  desired_kl: {30: 0.018, 40: 0.003}
  encoder_rate: {22: 4.0e-4, 39: 5.0e-5}
  banked_starts: 0
  leash: 0.8
  patience: 3.5
  losses_per_second: 0.01
rewards:
  velocity: 0.35
  progress: 0.35
  heading: 0.4
  gaze: 0.2
  ball_seen: 0.3
  ball_velocity: 8
  ball_progress: 1.5
  near: 1.5
  in_band: 2
  too_far: -10
  stride: 2.2
  alive: 3
  impact: -8
  limb_gap: -300
  strain: -3.0e-4
  crowding: -12
  lost: -600  # once, as are the rest
  collision: -900
  fall: -1000
