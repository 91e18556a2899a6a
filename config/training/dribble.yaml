format: 1
starts_from: shoot
takes_over_from: [shoot]
first_noise: 0.5
million_steps: 955
worlds: 16384
encoder_batch: 192
orthogonal_steps: true
shoves: {300: 1, 305: 3, 380: 3, 385: 2.5, 600: 3, 875: 3, 905: 2.3}
schedule:
  difficulty: {20: 0.4, 100: 1}
  penalty_scale: 0.7
  entropy: {0: 0.002, 80: 0.001, 150: 0.0007, 160: -0.0005, 230: -0.0005, 270: -0.002, 300: -0.001, 555: 0.0005, 720: 0, 780: -0.002, 865: -0.005}
  desired_kl: {255: 0.015, 300: 0.018, 800: 0.018, 885: 0.01, 945: 0.002}
  encoder_rate: {150: 3.0e-4, 300: 1.5e-4, 555: 7.0e-5, 865: 7.0e-5, 945: 1.5e-5}
  banked_starts: {300: 0.1, 301: 0.03}
  leash: {0: 2, 80: 1.2, 220: 0.9, 300: 0.9, 340: 0.78}  # m; a further ball is lost
  patience: {40: 6, 120: 3.5, 300: 3.5, 380: 2.5}  # s that it may stay out of the band
  losses_per_second: {30: 0, 60: 0.02}  # how often it is put down somewhere else
rewards:
  alive: {550: 0.5, 555: 6, 600: 9}  # so that losing the ball never beats being late
  late: {550: 0, 555: -12, 600: -22}
  velocity: {40: 1.5, 140: 0.6, 300: 0.6, 320: 0.35}
  progress: {40: 1, 140: 0.5, 300: 0.5, 320: 0.35}
  heading: {40: 0.7, 140: 0.4}
  gaze: 0.5
  ball_seen: 0.3
  ball_velocity: {0: 4, 60: 6, 150: 6, 180: 9, 380: 9, 390: 12}
  ball_progress: {380: 1.5, 390: 0.7, 550: 0.7, 555: 2.5}
  on_course: {300: 0, 305: 5, 600: 6}
  near: {380: 1.5, 390: 0.7}
  in_band: {40: 1, 180: 3, 380: 3, 390: 4, 555: 3}
  too_far: {40: -4, 200: -10, 380: -10, 390: -25, 595: -25, 600: -35}
  stride: {40: 2.5, 140: 1.8, 300: 1.8, 305: 2.2}
  impact: {300: -2, 305: -8}
  limb_gap: {300: -15, 305: -100, 550: -100, 555: -300}
  strain: {300: 0, 305: -3.0e-4}
  lost: {40: -100, 200: -350, 300: -350, 340: -700, 380: -700, 390: -1000}  # once, as is the next
  fall: {40: -100, 200: -600, 300: -600, 340: -1000}
