title: Page Blocks
origin: real
credit: >-
  D. Malerba, Page Blocks Classification. UCI Machine Learning Repository, doi:10.24432/C5J590.
licence: CC BY 4.0
columns: [height, length, area, eccen, p_black, p_and, mean_tr, blackpix, blackand, wb_trans, class]
target: class
classes: {"1": "1", "2": "2", "3": "3", "4": "4", "5": "5"}
copies:
  - files:
      page-blocks.data: 52058b6e19ba797b5e80ae6454ebb3b7a25016787e668dd3203393c236d22c78
    sources:
      - https://archive.ics.uci.edu/static/public/78/page+blocks+classification.zip
      - https://archive.ics.uci.edu/ml/machine-learning-databases/page-blocks/page-blocks.data.Z
    separator: whitespace
openml: 30
content_hash: 7b97f5a58379a48a1b1718a0af93b9bbaa69af4bce17dcc5d61975472e53e145
