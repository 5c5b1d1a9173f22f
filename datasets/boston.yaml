title: Boston Housing
origin: real
credit: >-
  Harrison and Rubinfeld (1978). Column B is derived from race; the set is here only to repeat a published
  experiment.
licence: None known
columns: [CRIM, ZN, INDUS, CHAS, NOX, RM, AGE, DIS, RAD, TAX, PTRATIO, B, LSTAT, MEDV]
target: MEDV
copies:
  - files:
      housing.data: baadf72995725d76efe787b664e1f083388c79ba21ef9a7990d87f774184735a
    sources:
      - https://archive.ics.uci.edu/ml/machine-learning-databases/housing/
    separator: whitespace
openml: 531
content_hash: d3fe9f558f7b690bdc87835e439bf43985034d055a3f9e3f40818b583f23b125
