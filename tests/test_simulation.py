import json
import os
import subprocess

import error_rates
import pytest
from scipy.stats import norm
from support import IDS, LEDGER, environment, family

from ledger import InputError

SCENARIOS = error_rates.scenarios()


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_error_rate_holds(name):
    assert [rate for rate in error_rates.simulated(name, SCENARIOS[name], 4000) if not rate.holds] == []


def test_the_other_criteria_hold():
    assert [
        rate for rate in [*error_rates.other_criteria(4000), *error_rates.small_samples(4000)] if not rate.holds
    ] == []


def test_the_simulation_can_fail():
    uncorrected = error_rates.plan_of([error_rates.family("none")])
    assert not any(rate.holds for rate in error_rates.simulated("none", uncorrected, 4000))


def test_ihw_holds_its_rate_and_finds_more_than_bh():
    assert error_rates.weighting(300, 0.0)[0].holds
    rate, by_ihw, by_bh = error_rates.weighting(100, 2.5)
    assert rate.holds
    assert by_ihw > 1.2 * by_bh


def near(estimate, exact):
    return abs(estimate.value - exact) < 4 * estimate.error + 1e-4


@pytest.mark.parametrize("sides", [1, 2])
def test_closed_form_power_and_error(lab, sides):
    found = lab.draft(family("bonferroni")).simulate({"m01": 3}, sides=sides, replications=40_000)
    z = norm.isf(0.05 / 20 / sides)
    assert near(found.study.power, norm.sf(z - 3) + (sides - 1) * norm.cdf(-z - 3))
    assert near(found.study.fwer, 1 - (1 - 0.05 / 20) ** 19)
    assert found.hypotheses["power"][0] == found.study.power.value


def test_bh_spends_the_share_of_true_nulls(lab):
    found = lab.draft().simulate(dict.fromkeys(IDS[:5], 3), replications=40_000, compare=False)
    assert near(found.study.fdr, 0.05 * 15 / 20)


def test_perfect_correlation_makes_twenty_tests_one(lab):
    assert near(
        lab.draft(family("bonferroni")).simulate(correlation=1, replications=80_000, compare=False).study.fwer, 0.0025
    )


def test_power_behind_a_gate_and_from_cohens_d(lab):
    lab.draft(
        family("holm", ["a"], id="first"), family("holm", ["b"], after="first"), stopping={"rule": "fixed", "n": 128}
    )
    power = lab.simulate(0.5, cohen=True, replications=40_000).hypotheses["power"]
    single = norm.sf(norm.isf(0.025) - 0.5 * 128**0.5 / 2)
    assert power.to_list() == pytest.approx([single, single**2], abs=0.01)


def test_the_expected_sample_size_with_looks(lab):
    lab.draft(
        family("holm", ["a"], level=0.025), stopping={"rule": "group-sequential", "looks": [100, 200], "sides": 1}
    )
    early = norm.sf(norm.isf(2 * norm.sf(norm.isf(0.0125) * 2**0.5)) - 3 / 2**0.5)
    assert near(lab.simulate(3, replications=40_000).expected_n, 200 - 100 * early)
    assert near(lab.simulate(replications=40_000).study.fwer, 0.025)


def test_only_valid_alternatives_are_shown(lab):
    found = lab.draft(family("holm", dependence="positive")).simulate(2, replications=200)
    assert {each.procedure for each in found.alternatives} == {"bonferroni", "hochberg", "hommel"}


def test_a_seed_fixes_the_output(lab):
    lab.draft()
    first, again, other = (
        lab.cli("simulate", "--effect", "m01=3", "--json", "--seed", seed).json for seed in (5, 5, 6)
    )
    assert first == again != other
    assert "Monte Carlo" in lab.cli("simulate", "--replications", 100).out


@pytest.mark.parametrize(
    ("arguments", "said"), [({"effects": {"m1": 2}}, "Did you mean"), ({"correlation": -0.5}, "from -0.0526")]
)
def test_bad_settings(lab, arguments, said):
    with pytest.raises(InputError, match=said):
        lab.draft().simulate(**arguments)


def test_a_terminal_gets_a_progress_bar(lab):
    reader, terminal = os.openpty()
    command, settings = [*LEDGER, "simulate", "--json", "--no-compare"], environment(TERM="xterm")
    done = subprocess.run(
        command, cwd=lab.draft().path, stdout=subprocess.PIPE, stderr=terminal, env=settings, check=True
    )
    assert (b"Simulating" in os.read(reader, 2**16), json.loads(done.stdout)["replications"]) == (True, 10_000)
