title: Two crossed lines
origin: rebuilt
credit: >-
  Points on y = ±0.8x, after Figure 2 of Guo, Chen and Pan (2016).
  The paper gives no data; the lines, the sizes and the noise are kcx's choices.
generator: kcx.data.generators.lines:draw_lines
params:
  lines: [[0, 0.8], [0, -0.8]]  # intercept, slope
  rows_per_line: 50
  reach: 5
  noise: 0.3
