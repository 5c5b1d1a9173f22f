title: The KV-RBF paper's 1-D function
origin: rebuilt
credit: >-
  y = 1 + (x + 5x²) sin(−2x²) at 201 random points in [−4, 4], from eq. 17 of Zhai, Zuo and Zhang (2020).
generator: kcx.data.generators.functions:draw_curve
params: {rows: 201, low: -4, high: 4}
