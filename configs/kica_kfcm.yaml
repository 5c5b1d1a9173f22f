# Li, Wang and Han, "Neural network ensemble based on KICA and KFCM", 2009.
# Methods with the same pool settings, dataset and seed share one trained pool, across experiments too.
paper: kica_kfcm
datasets: [breast-cancer, credit-g, lung-cancer, sonar, vehicle]
seeds: 0..9
protocol: [clean, paper]     # paper fits KICA on all rows, before the split
options: {scaling: minmax, test_share: 0.3}

experiments:
  - name: main               # Table 2
    methods:
      - name: nne            # all 50 networks vote
        params: &pool
          n_estimators: 50
          trainers: [bfgs, br, gdx, lm, cgf]
          validation_fraction: 0.5     # of the rest: 35% train, 35% validate
          patience: 5
          max_epochs: 1000
          goal: 0.001
          learning_rate: 0.001
          damping: fixed               # MATLAB's first mu for lm and br
      - name: fcmnne
        params: &fcm {<<: *pool, n_clusters: 8, m: 2, tol: 0.001, init: uniform}
      - name: kfcmnne
        params: &kfcm {<<: *fcm, gamma: 0.00048828125}      # 1 / (2 sigma^2), sigma = 32
      - name: kica_nne
        params: &kica {<<: *pool, kica_components: columns, kica_gamma: 0.125}      # sigma = 2
      - &proposed
        name: kica_kfcmnne
        params: {<<: [*kfcm, *kica]}
      # Yardsticks, untuned. They learn from the training and validation rows.
      - majority
      - svc
      - random_forest

  - name: selection          # does clustering pick better voters than simpler rules do?
    methods:
      - *proposed
      - {name: kica_best, params: {<<: *kica, n_clusters: 8}}
      - {name: kica_random, params: {<<: *kica, n_clusters: 8}}
      - {name: kica_kfcm_auto, params: {<<: *kica, n_clusters: 8}}      # m and gamma that do not collapse

  - name: components         # the other reading of how many components KICA keeps
    methods:
      - {name: kica_nne, params: {<<: *kica, kica_components: 10}}
      - {name: kica_kfcmnne, params: {<<: [*kfcm, *kica], kica_components: 10}}

  - name: clusters
    methods:
      - name: kica_kfcmnne
        params: *pool
        grid: {kica_components: [columns, 10], n_clusters: [2, 4, 8, 16, 32]}
