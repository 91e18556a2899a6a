format: 1
starts_from: shoot
takes_over_from: [shoot]
first_noise: 0.5
million_steps: 300
schedule:
  difficulty: {20: 0.4, 100: 1}
  penalty_scale: 0.7
  entropy: {0: 0.002, 80: 0.001, 150: 0.0007, 160: -0.0005, 230: -0.0005, 270: -0.002}
  desired_kl: {255: 0.015, 300: 0.004}
  encoder_rate: {150: 3.0e-4, 295: 5.0e-5}
  banked_starts: 0.1
  leash: {0: 2, 80: 1.2, 220: 0.9}  # m; a further ball is lost
  patience: {40: 6, 120: 3.5}  # s that it may stay out of the band
  losses_per_second: {30: 0, 60: 0.02}  # how often it is put down somewhere else
rewards:
  velocity: {40: 1.5, 140: 0.6}
  progress: {40: 1, 140: 0.5}
  heading: {40: 0.7, 140: 0.4}
  gaze: 0.5
  ball_seen: 0.3
  ball_velocity: {0: 4, 60: 6, 150: 6, 180: 9}
  ball_progress: 1.5
  near: 1.5
  in_band: {40: 1, 180: 3}
  too_far: {40: -4, 200: -10}
  stride: {40: 2.5, 140: 1.8}
  lost: {40: -100, 200: -350}  # once, as is the next
  fall: {40: -100, 200: -600}
