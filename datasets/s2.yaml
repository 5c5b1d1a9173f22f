title: S2
origin: real
credit: >-
  Fränti and Virmajoki, Pattern Recognition 39(5), 2006. Synthetic points in 15 clusters.
licence: None known
columns: [x, y, cluster]
target: cluster
classes:
  {"1": "1", "2": "2", "3": "3", "4": "4", "5": "5", "6": "6", "7": "7", "8": "8", "9": "9", "10": "10",
   "11": "11", "12": "12", "13": "13", "14": "14", "15": "15"}
folder: s-sets
copies:
  # Published copies agree on the points and their order, so the hash covers those and not the spacing.
  - files:
      s2.txt: words:80ebca29bd9fefd6e931f3aed91acc1d418736e4fb4c641c04c455c4d1fe4413
      s2-label.pa: 2e3ab9108c881f0f2d72b61375803d4a968e559f89dd938e1c3f87c3632b2aa6
    sources:
      - https://cs.uef.fi/sipu/datasets/s2.txt
      - https://cs.uef.fi/sipu/datasets/s-originals.zip
      - https://cs.joensuu.fi/sipu/datasets/s2.txt
      - https://cs.joensuu.fi/sipu/datasets/s-originals.zip
    separator: whitespace
    labels: {file: s2-label.pa, skip: 5}
