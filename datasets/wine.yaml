title: Wine
origin: real
credit: >-
  Aeberhard and Forina. UCI Machine Learning Repository, doi:10.24432/C5PC7J.
licence: CC BY 4.0
columns: [cultivar, alcohol, malic_acid, ash, alcalinity_of_ash, magnesium, total_phenols, flavanoids,
  nonflavanoid_phenols, proanthocyanins, color_intensity, hue, od280_od315, proline]
target: cultivar
classes: {"1": "1", "2": "2", "3": "3"}
copies:
  # Embedded: scikit-learn's copy, in UCI's layout.
  - files:
      wine.csv: b5e6cbacfa1dcb13f28459e3e501a6271672016433281a2e50331f71162acc41
  - files:
      wine.data: 6be6b1203f3d51df0b553a70e57b8a723cd405683958204f96d23d7cd6aea659
    sources:
      - https://archive.ics.uci.edu/static/public/109/wine.zip
      - https://archive.ics.uci.edu/ml/machine-learning-databases/wine/
