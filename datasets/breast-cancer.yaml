title: Breast Cancer (Ljubljana)
origin: real
credit: >-
  M. Zwitter and M. Soklic, Institute of Oncology, University Medical Centre, Ljubljana. UCI Machine
  Learning Repository, doi:10.24432/C51P4M.
licence: CC BY 4.0
columns: [class, age, menopause, tumor-size, inv-nodes, node-caps, deg-malig, breast, breast-quad, irradiat]
target: class
classes: {no-recurrence-events: no-recurrence-events, recurrence-events: recurrence-events}
levels:
  age: [10-19, 20-29, 30-39, 40-49, 50-59, 60-69, 70-79, 80-89, 90-99]
  menopause: [lt40, ge40, premeno]
  tumor-size: [0-4, 5-9, 10-14, 15-19, 20-24, 25-29, 30-34, 35-39, 40-44, 45-49, 50-54, 55-59]
  inv-nodes: [0-2, 3-5, 6-8, 9-11, 12-14, 15-17, 18-20, 21-23, 24-26, 27-29, 30-32, 33-35, 36-39]
  node-caps: ["yes", "no"]
  deg-malig: ["1", "2", "3"]
  breast: [left, right]
  breast-quad: [left_up, left_low, right_up, right_low, central]
  irradiat: ["yes", "no"]
sort: true  # the copies order their rows differently
copies:
  # Embedded: the rows of Weka's breast-cancer.arff, in UCI's layout.
  - files:
      breast-cancer.csv: f0361cf20127de5b72f92c18b60b9cbde7e402e587d0064034a873b1dc1f3ff1
  - files:
      breast-cancer.data: ca7d3fa97b62ff967b6894ffbb3acaaf4a51062e0149e5950b3ad6f685970b65
    sources:
      - https://archive.ics.uci.edu/static/public/14/breast+cancer.zip
      - https://archive.ics.uci.edu/ml/machine-learning-databases/breast-cancer/
openml: 13
content_hash: 06a55ae3dbf9c47ff34f7ede0bffb22fbd2498ed07240df66cec25f3c32531e6
