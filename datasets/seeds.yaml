title: Seeds
origin: real
credit: >-
  Charytanowicz et al. (2010). UCI Machine Learning Repository, doi:10.24432/C5H30K.
licence: CC BY 4.0
columns: [area, perimeter, compactness, length, width, asymmetry, groove_length, variety]
target: variety
classes: {"1": Kama, "2": Rosa, "3": Canadian}
copies:
  - files:
      seeds_dataset.txt: 1f3f83c0d8485ae9148061389d19628607e3f5660e3d6f40ec9102fb398bb12f
    sources:
      - https://archive.ics.uci.edu/static/public/236/seeds.zip
      - https://archive.ics.uci.edu/ml/machine-learning-databases/00236/
    separator: whitespace
openml: 1499
content_hash: 95ecf835a3fd04cbab3b8a56cee00e64ab908aeae0b66c51ab362e954bdf38d3
