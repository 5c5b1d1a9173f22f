title: S1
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
  - files:
      s1.txt: d98ddffe6ad4ff67babf1aacd1b679e7b858c8c97be1e51c818fe5f4552664af
      s1-label.pa: 0167e73c73a35780809c214751c4101f6599488198407d0faabc65d62c5f7dd6
    sources:
      - https://cs.uef.fi/sipu/datasets/s1.txt
      - https://cs.uef.fi/sipu/datasets/s-originals.zip
      - https://cs.joensuu.fi/sipu/datasets/s1.txt
      - https://cs.joensuu.fi/sipu/datasets/s-originals.zip
    separator: whitespace
    labels: {file: s1-label.pa, skip: 5}
