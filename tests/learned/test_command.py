"""Mistakes are refused before torch is needed, and before anything is written."""

import pytest

import uuct_sim


@pytest.mark.parametrize(
    ("tracker", "options", "message"),
    [
        ("hmp", {}, "Did you mean 'hymp'"),
        ("kcf", {}, "Choose from: dimp, hymp, members"),
        ("dimp", {"options": {"dimp_step": 5}}, "Did you mean 'dimp_steps'"),
        ("dimp", {"options": {"Dimp_Steps": 0}}, "whole number from 1"),
        ("dimp", {"options": {"seconds": 1.5}}, "whole number from 1 to 600"),
        ("dimp", {"seed": -1}, "seed"),
        ("dimp", {"jobs": 0}, "--jobs"),
    ],
)
def test_mistakes_are_named(tmp_path, tracker, options, message):
    with pytest.raises(uuct_sim.UuctError, match=message):
        uuct_sim.train(tracker, tmp_path, **options)
    assert not any(tmp_path.iterdir())
