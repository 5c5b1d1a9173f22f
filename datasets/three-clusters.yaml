title: Three normal clusters among outliers
origin: simulated
credit: >-
  Three Gaussian clusters with uniform outliers around and between them, after Liu and Chen's Figure 1.
  The paper gives no sizes or positions, so these are kcx's own.
generator: kcx.data.generators.clusters:draw_clusters
params:
  centres: [[0.2, 0.25], [0.8, 0.3], [0.5, 0.8]]
  spreads: [0.03, 0.05, 0.07]
  per_cluster: 50
  outliers: 100
