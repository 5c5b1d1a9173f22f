title: S4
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
      s4.txt: words:84e8addf2e7c43e5b6da9e51d6ffca2f492f30445a585ccc40256f0369d51283
      s4-label.pa: e1cd228962d938619ca3203b8897f4eed1a52df28db2b602f94cd0ce65eb60da
    sources:
      - https://cs.uef.fi/sipu/datasets/s4.txt
      - https://cs.uef.fi/sipu/datasets/s-originals.zip
      - https://cs.joensuu.fi/sipu/datasets/s4.txt
      - https://cs.joensuu.fi/sipu/datasets/s-originals.zip
    separator: whitespace
    labels: {file: s4-label.pa, skip: 5}
