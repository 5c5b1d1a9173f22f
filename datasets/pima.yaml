title: Pima Indians Diabetes
origin: real
credit: >-
  Smith et al. (1988), National Institute of Diabetes and Digestive and Kidney Diseases. OpenML set 37; UCI
  has withdrawn it.
licence: Public, according to OpenML
columns: [preg, plas, pres, skin, insu, mass, pedi, age, class]
target: class
classes: {tested_negative: tested_negative, tested_positive: tested_positive}
copies:
  # Zeros that stand for missing measurements are kept as zeros.
  - files:
      dataset_37_diabetes.arff: 4eddd5b2b64679e8888348e306520a393d6a28e1ddc9643cfb76fc5d912d6d40
    sources:
      - https://openml.org/data/v1/download/37/diabetes.arff
    skip: 95
openml: 37
content_hash: 2a08a77e3b249511fe8216cb7f5a688f4cfe176a30e1923d7836a7b17c18f748
