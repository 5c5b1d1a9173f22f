"""What a trial does with an estimator: split, preprocess, fit and score."""
