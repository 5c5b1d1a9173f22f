title: Four lines and an outlier
origin: rebuilt
credit: >-
  The rows of four-lines and the point (−4, 7), after Figure 4 of Guo, Chen and Pan (2016).
  The paper gives no data; the lines, the sizes and the noise are kcx's choices.
generator: kcx.data.generators.lines:draw_lines
params:
  lines: [[1.5, 0.8], [-1.5, 0.8], [1.5, -0.8], [-1.5, -0.8]]  # intercept, slope
  rows_per_line: 50
  reach: 5
  noise: 0.3
  outliers: [[-4, 7]]
