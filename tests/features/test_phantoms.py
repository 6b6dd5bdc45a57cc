"""Phantoms that need no files.

The IBSI digital phantom and its consensus values are from Zwanenburg et al., Radiology 2020
(CC BY 4.0).
"""

import numpy as np
import pytest

import plaquecp
from tests.features.test_expected import phantom

# Four slices, row by row. A dot lies outside the region.
SLICES = [
    "14411 14611 41641 44641",
    "14411 11611 .1311 44611",
    "144.. 11111 11.11 11611",
    "144.. 11111 11111 11611",
]

# Averaged over directions and slices. IBSI gives entropies in bits.
CONSENSUS = {
    "sgldm_asm_mean": 0.368,
    "sgldm_contrast_mean": 5.28,
    "sgldm_correlation_mean": -0.0121,
    "sgldm_variance_mean": 2.69,
    "sgldm_idm_mean": 0.619,
    "sgldm_sum_average_mean": 4.28,
    "sgldm_sum_variance_mean": 5.47,
    "sgldm_sum_entropy_mean": 1.6,
    "sgldm_entropy_mean": 2.05,
    "sgldm_difference_variance_mean": 2.9,
    "sgldm_difference_entropy_mean": 1.4,
    "sgldm_imc1_mean": -0.155,
    "runl_short_run_emphasis": 0.641,
    "runl_long_run_emphasis": 3.78,
    "runl_gray_level_nonuniformity": 5.2,
    "runl_run_length_nonuniformity": 6.12,
    "runl_run_percentage": 0.627,
}


@pytest.fixture(scope="module")
def slices():
    levels = np.array(
        [[list(map(int, row)) for row in s.replace(".", "0").split()] for s in SLICES]
    )
    # IBSI counts gray levels from 1, and a picture from 0.
    return [
        plaquecp.measure((each - 1).astype(np.uint8), each > 0, "sgldm,runl") for each in levels
    ]


@pytest.mark.parametrize(("feature", "consensus"), CONSENSUS.items())
def test_the_ibsi_phantom_gives_the_consensus_values(slices, feature, consensus):
    value = np.mean([each[feature] for each in slices]) / (np.log(2) if "entropy" in feature else 1)
    assert float(f"{value:.3g}") == consensus


def test_the_formula_phantom_gives_the_values_of_a_literal_implementation():
    expected = {
        "sf_std": 38.0457139636,
        "sgldm_contrast_mean": 243.254038533,
        "glds_entropy": 3.21863237563,
        "ngtdm_coarseness": 13.2220294651,
        "sfm_periodicity": 0.650176819295,
        "tem_le": 4681.19799446,
        "fdta_h1": 0.293144064816,
        "fps_ring_1": 1001.42885309,
        "runl_run_percentage": 0.979532163743,
        "morph_m_pdf_01": 0.29191321499,
        "shape_area_px": 2394,
    }
    measured = plaquecp.measure(*phantom())
    assert {name: measured[name] for name in expected} == pytest.approx(expected, rel=1e-6)
