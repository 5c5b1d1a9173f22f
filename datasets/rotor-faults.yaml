title: Rotor faults, one vibration signal a row
origin: simulated
credit: >-
  Signals from kcx's own model of a Jeffcott rotor, in the numbers that Liu and Chen recorded.
  Their recordings are private.
generator: kcx.data.generators.rotor:draw_rotor_faults
params:
  counts: {unbalance: 25, misalignment: 22, rub: 29, oil whirl: 31}
  rpm: [2700, 3000, 3300]
  noise: 0.1
