import numpy as np
import pytest

from kcx.data.generators.rotor import SAMPLE_RATE
from kcx.data.loading import open_dataset
from kcx.data.source import Source


def generated(name):
    return open_dataset(Source(name=name), "labels", offline=True)


def test_outliers_keep_clear_of_the_clusters_and_the_spares_are_another_draw():
    data = generated("three-clusters")
    outliers, spares = data.features[data.target == "outlier"].to_numpy(), data.extras["spare_negatives"]
    distances = np.linalg.norm(outliers[:, None] - data.generator_params["centres"], axis=2)
    assert (distances > 3 * np.array(data.generator_params["spreads"])).all()
    assert spares.shape == outliers.shape == (100, 2)
    assert not np.isin(spares, outliers).any()
    assert not data.for_seed(1).features.equals(data.features)


def test_each_fault_has_its_signature():
    data = generated("rotor-faults")
    assert data.target.value_counts().to_dict() == data.generator_params["counts"]
    signals = data.features.to_numpy()
    signals = signals - signals.mean(axis=1, keepdims=True)
    amplitudes = np.abs(np.fft.rfft(signals * np.hanning(512), 8192)) / 128
    orders = np.fft.rfftfreq(8192, 1 / SAMPLE_RATE) / data.extras["hertz"][:, None]

    def band(fault, low, high):
        return (amplitudes * (orders > low) * (orders < high))[data.target == fault]

    def peak(fault, order):
        return band(fault, order - 0.02, order + 0.02).max(axis=1)

    # Above the critical speed the response to unbalance is e r² / (r² - 1), and e averages 1.
    assert peak("unbalance", 1).mean() == pytest.approx(1 / (1 - (16 / 50) ** 2), rel=0.07)
    assert (peak("unbalance", 2) < 0.05 * peak("unbalance", 1)).all()
    assert (peak("misalignment", 2) > 0.4 * peak("misalignment", 1)).all()
    assert np.median(peak("rub", 0.5) / peak("rub", 1)) > 1
    assert np.median(peak("rub", 1.5)) > 3 * np.median(peak("unbalance", 1.5))
    whirl = band("oil whirl", 0.1, 0.9).argmax(axis=1) * SAMPLE_RATE / 8192
    ratios = whirl / data.extras["hertz"][data.target == "oil whirl"]
    assert ((ratios > 0.42) & (ratios < 0.48)).all()
