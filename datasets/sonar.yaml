title: Sonar, Mines vs. Rocks
origin: real
credit: >-
  Gorman and Sejnowski (1988). UCI Machine Learning Repository, doi:10.24432/C5T01Q.
licence: CC BY 4.0
columns: [band1, band2, band3, band4, band5, band6, band7, band8, band9, band10, band11, band12, band13,
  band14, band15, band16, band17, band18, band19, band20, band21, band22, band23, band24, band25, band26,
  band27, band28, band29, band30, band31, band32, band33, band34, band35, band36, band37, band38, band39,
  band40, band41, band42, band43, band44, band45, band46, band47, band48, band49, band50, band51, band52,
  band53, band54, band55, band56, band57, band58, band59, band60, class]
target: class
classes: {M: mine, R: rock}
copies:
  # Embedded: the copy in the R package mlbench, in UCI's layout.
  - files:
      sonar.all-data: e90434cdbf00fcf93ffa911fe447ae25606979658e60f1d32e155c3b5240234d
    sources:
      - https://archive.ics.uci.edu/static/public/151/connectionist+bench+sonar+mines+vs+rocks.zip
      - https://archive.ics.uci.edu/ml/machine-learning-databases/undocumented/connectionist-bench/sonar/
