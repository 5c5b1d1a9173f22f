title: Two parallel lines
origin: rebuilt
credit: >-
  Points on y = 0.5x ± 1.5, after Figure 1 of Guo, Chen and Pan (2016).
  The paper gives no data; the lines, the sizes and the noise are kcx's choices.
generator: kcx.data.generators.lines:draw_lines
params:
  lines: [[1.5, 0.5], [-1.5, 0.5]]  # intercept, slope
  rows_per_line: 50
  reach: 5
  noise: 0.3
