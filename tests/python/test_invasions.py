"""Invasions, and their controls."""

import numpy
import pytest

from cellarium import Genome, Individual, Model, World, invade

PATIENT = Genome.from_arrays(30, "E", "W", name="patient")
# A Moran process on a lattice: whoever has waited for its `pace` sends a child to a random neighbour.
PACED = Model("""
    struct Cell { pace: u32, waited: u32 }
    fn start() -> Cell { return Cell(9, random_below(3)); }
    fn tick(me: Cell) -> Cell {
        if me.waited < me.pace { return Cell(me.pace, me.waited + 1); }
        let way = offset(random_below(8));
        send(way.x, way.y, 0, Cell(me.pace, random_below(3)));
        return Cell(me.pace, 0);
    }
    fn settle(me: Cell) -> Cell {
        if arrivals() == 0 { return me; }
        inherit();
        return arrival(0);
    }
""")


def last_rows(table):
    return table[table.tick == table.tick.max()]


@pytest.mark.parametrize(
    ("arguments", "keys"),
    [({}, {"keep": "energy"}), ({"energy": 5}, {"keep": "", "energy": 5}), ({"convert": False, "stagger": 0}, {})],
)
def test_an_invasion_and_its_control_are_what_worlds_would_do(arguments, keys, backend):
    short = {"size": 24, "settle": 20, "ticks": 40, "every": 20, "replicates": 3, "share": 0.05, "backend": backend}
    table = invade("threshold:6", PATIENT, **short, **arguments)
    assert list(table.tick) == [40, 60] * 3 and table.delay.nunique() == (1 if "stagger" in arguments else 3)
    for row in table.itertuples():
        shares = []
        for own in keys, {"keep": ["energy", "rules"]}:
            release = {"at": 20 + row.delay, "release": PATIENT, "density": 0.05, **own}
            world = World(size=24, seed=row.seed, genomes="threshold:6", mutation=0, events=[release])
            world.step(row.tick + row.delay)
            shares.append(world.species()["patient"] / world.statistics()["population"])
        assert [row.share, row.neutral_share] == shares
        assert (row.share, row.established) == (row.invaders / row.population, row.share >= 0.1)


def test_the_chance_of_establishing_has_wilsons_interval():
    world = World(size=16, seed=1, genomes="threshold:6", backend="cpu")
    tables = [invade(world, PATIENT, ticks=1, replicates=10, share=share, established=1) for share in (1, 0.5)]
    ends = [table[["chance", "low", "high"]].iloc[-1] for table in tables]
    # For none of ten, the upper end is z² / (10 + z²).
    numpy.testing.assert_allclose(ends, [[1, 0.72247, 1], [0, 0, 0.27753]], atol=1e-5)


def test_a_run_with_no_invader_is_no_failure_to_establish():
    world = World(size=16, seed=1, genomes="threshold:6", backend="cpu")
    with pytest.warns(UserWarning, match="10 of 20 runs had no invader"):
        table = invade(world, PATIENT, ticks=1, replicates=10, settle=1, share=1, vary={"death": [0, 1]})
    ends = table.groupby("death")[["chance", "low", "high", "neutral_chance"]].last()
    assert ends.loc[0].chance == 1 and ends.loc[1].isna().all()

    with pytest.warns(UserWarning, match="of 30 runs had no invader"):
        rare = invade(world, "threshold:6", ticks=1, replicates=30, stagger=0, share=0.01, established=1e-6)
    assert 0 < (rare.invaders > 0).mean() < 1 and (rare.chance == 1).all() and (rare.neutral_chance == 1).all()


@pytest.mark.parametrize(
    ("genome", "settings"),
    [("threshold:8", {"death": 0.02}), (Individual({"pace": 9, "waited": 0}), {"model": PACED})],
)
def test_a_genome_that_invades_itself_neither_gains_nor_loses(genome, settings):
    last = last_rows(invade(genome, genome, size=32, ticks=200, replicates=60, share=0.1, **settings))
    assert last.share.tolist() == last.neutral_share.tolist() and last.chance.tolist() == last.neutral_chance.tolist()
    assert abs(last.share.mean() - 0.1) < 3 * last.share.sem() < 0.04
    assert abs(last.growth.iloc[0]) < 3 * last.growth_error.iloc[0] < 0.002


def test_the_result_does_not_depend_on_the_phase_of_the_residents():
    def chances(**arguments):
        settings = {"size": 32, "ticks": 200, "every": 200, "replicates": 30, **arguments}
        tables = (invade("threshold:6", "threshold:30", settle=settle, **settings) for settle in range(200, 204))
        return [table.chance.iloc[-1] for table in tables]

    assert numpy.ptp(chances()) < 0.25 and 0.5 < numpy.ptp(chances(convert=False, stagger=0))


def test_an_invader_brings_its_traits_and_keeps_the_state_of_the_resident():
    lawn = World(PACED, size=32, seed=1)
    tables = {
        (pace, waited): invade(lawn, Individual({"pace": pace, "waited": waited}), ticks=60, share=0.05, stagger=9)
        for pace, waited in [(6, 0), (6, 6), (9, 9), (14, 14)]
    }
    assert all(table.attrs["keep"] == ["waited"] for table in tables.values())
    assert tables[6, 0].equals(tables[6, 6]) and tables[9, 9].share.equals(tables[9, 9].neutral_share)
    quick, slow = tables[6, 0].iloc[-1], tables[14, 14].iloc[-1]
    assert quick.growth > 5 * quick.growth_error and slow.growth < -5 * slow.growth_error


def test_the_rate_of_growth_is_that_of_a_known_decay_whatever_the_rows():
    mortal = Model("""
        struct Cell { risk: f32 }
        fn tick(me: Cell) -> Cell { return me; }
        fn settle(me: Cell) -> Cell {
            if now() == 99999 { inherit(); }
            if chance(me.risk) { return Cell(); }
            return me;
        }
        fn start() -> Cell { return Cell(1e-9); }
    """)
    lawn, frail = World(mortal, size=64, seed=1), Individual({"risk": 0.02})
    rows = [invade(lawn, frail, ticks=90, every=every, share=0.05, stagger=0).iloc[-1] for every in (1, 7, 500)]
    assert len({row.growth for row in rows}) == 1
    assert abs(rows[0].growth - numpy.log(0.98)) < 3 * rows[0].growth_error < 0.002


def test_what_cannot_be_kept_is_refused():
    with pytest.raises(ValueError, match="field to keep `energi`"):
        invade("threshold:6", PATIENT, keep=["energi"])
    with pytest.raises(ValueError, match="only with convert"):
        invade("threshold:6", PATIENT, keep=["energy"], convert=False)
    ageing = Model(PACED.text.replace("return Cell(me.pace, me.waited + 1)", "return Cell(me.pace + 1, me.waited + 2)"))
    with pytest.raises(ValueError, match="Say which fields to keep"):
        invade(World(ageing, size=8, seed=1), Individual({"pace": 5, "waited": 0}))
