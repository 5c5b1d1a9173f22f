title: Iris
origin: real
credit: >-
  Fisher (1936), with the corrections of Bezdek et al. (1999). UCI Machine Learning Repository,
  doi:10.24432/C56C76.
licence: CC BY 4.0
columns: [sepal_length, sepal_width, petal_length, petal_width, species]
target: species
classes: {Iris-setosa: setosa, Iris-versicolor: versicolor, Iris-virginica: virginica}
copies:
  # Embedded: scikit-learn's copy, in UCI's layout.
  - files:
      bezdekIris.data: 0fed2a99db77ec533a62dc66894d3ec6df3b58b6a8f3cf4a6b47e4086b7f97dc
    sources:
      - https://archive.ics.uci.edu/static/public/53/iris.zip
      - https://archive.ics.uci.edu/ml/machine-learning-databases/iris/
