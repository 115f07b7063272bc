import numpy as np
import pytest

from mskai.evaluation import mean_figure
from mskai.patients import folds_by_patient, held_out, patients_of


def test_a_patient_is_the_start_of_a_name_but_not_a_word_that_all_share():
    assert patients_of(["S1_00", "s1_01", "S2_00"]) == ["s1", "s1", "s2"]
    assert patients_of(["case_1_a", "case_1_b", "case_2_a"]) == ["1", "1", "2"]
    assert patients_of(["p001_1", "p001_2"]) == ["p001", "p001"]


@pytest.mark.parametrize("seed", range(5))
def test_no_patient_is_on_both_sides_and_classes_are_balanced(seed):
    patients = [f"p{number // 3}" for number in range(60)]
    classes = [int(number < 15) for number in range(60)]
    spared = held_out(patients, 0.2, seed, classes)
    assert spared.reshape(20, 3).std(axis=1).max() == 0
    assert (spared.sum(), spared[:15].sum()) == (12, 3)
    assert sorted(folds_by_patient(patients, 5, seed, classes)[:15:3]) == [0, 1, 2, 3, 4]


def test_more_cases_of_the_same_patients_do_not_narrow_the_interval():
    values, patients = np.linspace(0, 1, 10), list("abcdefghij")
    few, many = mean_figure(values, patients), mean_figure(np.tile(values, 20), patients * 20)
    assert few == many
    assert few.low < 0.4 < 0.6 < few.high
    assert mean_figure([1, 0], ["a", "a"]).low is None
