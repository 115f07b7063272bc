import numpy as np

from mskai.flexicl.suggestion import suggest_frame


def confidence(frames, annotated):
    values = np.full(frames, 0.9)
    values[annotated] = 1
    return values


def test_with_even_confidence_the_longest_gap_is_split():
    assert 25 <= suggest_frame(confidence(51, [0, 10, 50]), [0, 10, 50]) <= 35


def test_a_doubtful_stretch_beats_a_single_worse_frame():
    values = confidence(41, [0, 20, 40])
    values[2], values[27:34] = 0.1, 0.6
    assert 27 <= suggest_frame(values, [0, 20, 40]) <= 33


def test_nothing_is_suggested_when_all_is_annotated():
    assert suggest_frame(np.ones(3), [0, 1, 2]) is None
