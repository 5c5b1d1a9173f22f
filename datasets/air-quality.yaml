title: Air Quality
origin: stand-in
credit: >-
  De Vito et al. (2008). It stands in for the "Pollutant concentration" set, which cannot be identified. UCI
  Machine Learning Repository, doi:10.24432/C59K5F.
licence: CC BY 4.0; its description also says research use only
columns: [Date, Time, CO(GT), PT08.S1(CO), NMHC(GT), C6H6(GT), PT08.S2(NMHC), NOx(GT), PT08.S3(NOx),
  NO2(GT), PT08.S4(NO2), PT08.S5(O3), T, RH, AH]
target: CO(GT)
drop: [Date, Time, NMHC(GT), C6H6(GT), NOx(GT), NO2(GT)]  # leaves the five sensors and the weather
missing: -200
complete_rows: true
copies:
  - files:
      AirQualityUCI.csv: 13277ae5d8581e80b7be09d47c7d3d06fe9b8e957078f2cf6e859f955e62f996
    sources:
      - https://archive.ics.uci.edu/static/public/360/air+quality.zip
      - https://archive.ics.uci.edu/ml/machine-learning-databases/00360/AirQualityUCI.zip
    separator: ";"
    decimal: ","
    skip: 1
