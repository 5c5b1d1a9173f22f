# Kernel fuzzy c-means started by a hierarchical genetic algorithm, on Iris and Page Blocks.
# The paper gives no tolerance, width or genetic settings: docs/papers/hgakfcm.md explains these.
paper: hgakfcm
datasets: [iris, page-blocks]
seeds: 0..19
options: {scaling: minmax}   # one cluster a class; add `clusters: N` to change that

experiments:
  - name: main               # Tables 1 and 2, Figures 1 and 2
    methods:
      - {name: fcm, params: {m: 2, tol: 1e-5, init: random}}
      # δ² = 1 / gamma is the data's total variance, times relative_width.
      - {name: kfcm, params: {m: 2, tol: 1e-5, init: random, gamma: variance, relative_width: 1}}
      - name: gafcm
        params: {m: 2, tol: 1e-5, init: random, population_size: 80, patience: 20, max_generations: 200}
      - {name: fcs, params: {m: 2, tol: 1e-5, init: random, tau: 2, smoothing: 0.001}}
      - name: hgakfcm
        params: &hgakfcm
          m: 2
          tol: 1e-5
          init: random
          gamma: variance
          relative_width: 1
          n_populations: 4
          population_size: 20
          exchange_every: 5
          patience: 20
          max_generations: 200
      # Not in the paper: what HGAKFCM costs with these parameters, spent on k-means++ restarts of KFCM.
      - {name: kfcm_restarts, params: *hgakfcm}

  - name: widths             # do the verdicts depend on the width?
    methods:
      - {name: kfcm, grid: {relative_width: [0.25, 0.5, 2]}}
      - {name: kfcm, params: {gamma: 100}}                  # δ² = 0.01
      - {name: kfcm, params: {gamma: 100, init: uniform}}   # and starts from the bounding box
      - {name: hgakfcm, grid: {relative_width: [0.25, 0.5, 2]}}
      - {name: hgakfcm, params: {gamma: 100}}
      - {name: hgakfcm, params: {gamma: 100, init: uniform}}
