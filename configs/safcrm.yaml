# Guo, Chen and Pan (2016): Tables 1 to 3 and Figures 1 to 4.
# For your own data: kcx run safcrm --dataset FILE --target COLUMN
paper: safcrm
datasets: [parallel-lines, crossed-lines, four-lines, four-lines-outlier]  # rebuilt; drawn anew for each seed
seeds: 0..99  # many runs miss the lines, and two methods are compared only where both find them
methods:
  # The paper's methods start from the same random memberships. Without n_components they get the true
  # number of lines or, on your data, the number that fcrm_tuned chooses.
  - name: fcrm_alpha
    params: &paper {init: random, tol: 1e-4, max_iter: 1000}
    grid: {m: [2, 4], alpha: [0.5, 0.6, 0.7, 0.8, 0.9]}
  - name: fcrm  # alpha = 1
    params: *paper
    grid: {m: [2, 4]}
  - name: safcrm
    params: *paper
    # Eq. 6 is lost. The first similarity is the main reading.
    grid: {m: [2, 4], similarity: [predictions, bounded, coefficients]}
  # Not in the paper: the estimator's own defaults, which search for the lines and their number.
  - fcrm_tuned
  - least_squares
