title: The KV-RBF paper's 2-D function
origin: rebuilt
credit: >-
  y = cos(2π(0.05 x1 + 0.02 x2)) sin(2π 0.02 x2), from eq. 18 of Zhai, Zuo and Zhang (2020).
  The domain and the number of points are kcx's reading.
generator: kcx.data.generators.functions:draw_surface
params: {rows: 400, low: 0, high: 20}
