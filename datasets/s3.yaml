title: S3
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
      s3.txt: words:9e4fe605ec7e7bd4585c207e02d6726c9d1c768d5188fda2e321d67097468c96
      s3-label.pa: eac3f36d7a884a67760069da9bad62d52eac09699ba1054d10ef235101a8c759
    sources:
      - https://cs.uef.fi/sipu/datasets/s3.txt
      - https://cs.uef.fi/sipu/datasets/s-originals.zip
      - https://cs.joensuu.fi/sipu/datasets/s3.txt
      - https://cs.joensuu.fi/sipu/datasets/s-originals.zip
    separator: whitespace
    labels: {file: s3-label.pa, skip: 5}
