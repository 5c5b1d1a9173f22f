title: Lung Cancer
origin: real
credit: >-
  Hong and Yang (1991). UCI Machine Learning Repository, doi:10.24432/C57596.
licence: CC BY 4.0
columns: [class, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, a19, a20,
  a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34, a35, a36, a37, a38, a39, a40, a41,
  a42, a43, a44, a45, a46, a47, a48, a49, a50, a51, a52, a53, a54, a55, a56]
target: class
classes: {"1": "1", "2": "2", "3": "3"}
copies:
  - files:
      lung-cancer.data: 5fe074a5e4b44816e958b3f37503b1357a1543daa7eee77485040b0e3aef18f1
    sources:
      - https://archive.ics.uci.edu/static/public/62/lung+cancer.zip
      - https://archive.ics.uci.edu/ml/machine-learning-databases/lung-cancer/
openml: 163
content_hash: a44c647ff48adeb5042e0b2362b760b72d712e2fd209bb6eb7f2db092c857b6b
