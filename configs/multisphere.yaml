# Liu and Chen: one-class classification by several SVDD spheres. See docs/papers/multisphere.md.
paper: multisphere
seeds: 0..19
# `paper` fits PCA on every row and scores the swarm on the test rows; `clean` keeps them out of both.
protocol: [clean, paper]

experiments:
  # Not in the paper: the same pipeline on any data. Copy this entry for your own file.
  - name: main
    datasets: [new-thyroid]
    protocol: clean
    options:
      normal: null    # the class named normal, healthy or ok, or else the largest
      spectrum: false # true if each row is a vibration signal
      variance: 0.95  # kept by PCA
      clusters: null  # found from the tree
    methods:
      - &single {name: svdd, params: {n_spheres: 1, tuning: swarm, n_particles: 20, n_iterations: 30}}
      - &multi {name: multisphere, params: {min_cluster_size: 1, tuning: swarm, n_particles: 20, n_iterations: 30}}
      # These four see no negatives. The first is MultiSphereSVDD with its defaults.
      - multisphere_auto
      - &svm {name: one_class_svm, params: {nu: 0.05}}
      - isolation_forest
      - &lof {name: lof, params: {n_neighbors: 10}}

  # Table 1. The last two methods of each table are other readings of the cut: at the published lambda,
  # and with no sphere for stray rows.
  - name: clusters
    datasets: [three-clusters]
    options: {scaling: none, variance: 1, clusters: 3, tree_alpha: 0.5}
    methods: [*single, *multi, multisphere_auto, *svm, isolation_forest, *lof,
      {name: multisphere, params: {threshold: 0.88}}, &whole {name: multisphere, params: {min_cluster_size: auto}}]

  # Table 2: each class as normal in turn.
  - name: sonar1
    datasets: [sonar]
    options: {normal: rock, scaling: none, variance: 0.95, clusters: 3, tree_alpha: 0.2}
    methods: [*single, *multi, multisphere_auto, *svm, isolation_forest, *lof,
      {name: multisphere, params: {threshold: 0.87}}, *whole]

  - name: sonar2
    datasets: [sonar]
    options: {normal: mine, scaling: none, variance: 0.95, clusters: 3, tree_alpha: 0.2}
    methods: [*single, *multi, multisphere_auto, *svm, isolation_forest, *lof,
      {name: multisphere, params: {threshold: 0.88}}, *whole]

  # Table 3, on simulated signals: the paper's recordings are private.
  - name: unbalance
    datasets: [rotor-faults]
    options: {normal: unbalance, spectrum: true, variance: 0.95, clusters: 1, tree_alpha: 0.6}
    methods: [*single, *multi, multisphere_auto, *svm, isolation_forest, *lof,
      {name: multisphere, params: {threshold: 0.98}}, *whole]

  - name: misalignment
    datasets: [rotor-faults]
    options: {normal: misalignment, spectrum: true, variance: 0.95, clusters: 2, tree_alpha: 0.6}
    methods: [*single, *multi, multisphere_auto, *svm, isolation_forest, *lof,
      {name: multisphere, params: {threshold: 0.99}}, *whole]

  - name: rub
    datasets: [rotor-faults]
    options: {normal: rub, spectrum: true, variance: 0.95, clusters: 2, tree_alpha: 0.6}
    methods: [*single, *multi, multisphere_auto, *svm, isolation_forest, *lof,
      {name: multisphere, params: {threshold: 0.99}}, *whole]

  - name: oil-whirl
    datasets: [rotor-faults]
    options: {normal: oil whirl, spectrum: true, variance: 0.95, clusters: 2, tree_alpha: 0.6}
    methods: [*single, *multi, multisphere_auto, *svm, isolation_forest, *lof,
      {name: multisphere, params: {threshold: 0.98}}, *whole]
