# KV-RBF (Zhai, Zuo and Zhang, 2020): all five experiments, in the paper's order.
# Most of its equations are lost, so the other readings of each run beside the main one, which is first.
paper: kv_rbf
seeds: 0..19
experiments:
  - name: sse                     # Figure 2
    datasets: [s1]
    seeds: 0..9
    options: {scaling: none}
    methods: &clusterers
      - kmeans_random             # the steps that the paper lists
      - kmeans_pp                 # the rival that it names
      - kmeans_greedy             # scikit-learn's default
      - {name: mkmeans, grid: {init: [density, density-draw]}}

  - name: indices                 # Table 1
    datasets: [iris, seeds, pima, wine, new-thyroid]
    seeds: 0..29
    options: {scaling: none}
    methods: *clusterers

  - name: curve                   # Figures 3 and 4
    datasets: [rbf-curve]
    options: {scaling: none, keep_fits: [50]}
    methods:
      - {name: rbf, grid: {n_centers: &counts [20, 30, 40, 50, 60, 70, 80]}}
      - {name: vs_rbf, grid: {n_centers: *counts}}
      # Eq. 11 read as S / max S, S / mean S and S / sum S.
      - &widths {name: kv_rbf, grid: {width_rule: [max, mean, sum], n_centers: *counts}}
      - &seeding {name: kv_rbf, params: {init: density-draw}, grid: {n_centers: *counts}}
      # Which half of the method does the work?
      - &centers_only {name: centers_only, grid: {n_centers: *counts}}
      - &widths_only {name: widths_only, grid: {n_centers: *counts}}
      - kv_rbf_tuned              # the estimator's own defaults

  - name: surface                 # Figures 5 to 7
    datasets: [rbf-surface]
    options: {scaling: none, keep_fits: [50, auto]}
    methods:
      - {name: kv_rbf, params: {n_centers: auto}, grid: {width_rule: [max, mean, sum]}}
      - {name: kv_rbf, params: {n_centers: auto, init: density-draw}}
      - {name: rbf, params: {n_centers: auto}}
      - kv_rbf_tuned

  - name: regression              # Figure 8
    datasets: [boston, ccpp, air-quality]    # air-quality stands in for "Pollutant concentration"
    options: {scaling: minmax, test_share: 0.25}
    methods:
      - {name: rbf, grid: {n_centers: *counts}}
      - *widths
      - *seeding
      - *centers_only
      - *widths_only
      - kv_rbf_tuned
      - rbf_tuned
      - ridge                     # yardsticks from scikit-learn
      - boosting
