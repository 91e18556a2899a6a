format: 1
starts_from: shoot
first_noise: 0.58
million_steps: 140
schedule:
  difficulty: {20: 0.4, 90: 1}
  penalty_scale: 0.8
  entropy: {0: 0.003, 50: 0.002, 70: 0.0007, 75: -0.001, 110: -0.003}
  desired_kl: {115: 0.015, 140: 0.005}
  encoder_rate: {80: 3.0e-4, 138: 5.0e-5}
  banked_starts: 0
  leash: {0: 2, 80: 1.1}  # m; a further ball is lost
  patience: {40: 6, 90: 3.5}  # s that it may stay out of the band
  losses_per_second: {30: 0, 60: 0.025}  # how often it is put down somewhere else
rewards:
  velocity: 1.5
  progress: 1
  heading: 0.7
  gaze: 0.7
  ball_seen: 0.3
  ball_velocity: {70: 3, 80: 5}
  ball_progress: 2
  near: 1.5
  in_band: {70: 1, 80: 2}
  too_far: {70: -4, 80: -7}
  stride: {70: 2, 80: 3}
  lost: {70: -100, 80: -200}  # once, as is the next
  fall: {70: -100, 80: -300}
