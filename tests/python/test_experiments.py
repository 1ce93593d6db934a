"""Genomes, and experiments with many worlds."""

import pickle
import threading
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

import cellarium
from cellarium import Direction, Genome, World

QUICK, PATIENT = Genome.from_arrays(6, "E", "W", name="quick"), Genome.from_arrays(30, "E", "W", name="patient")


def test_a_genome_goes_through_files_arrays_and_pickles():
    genome = World(size=16, seed=1, backend="cpu").champion("sample")
    genome.note = 'a "note",\nin two lines ✓'
    genome.save("mine.json")
    loaded, unpickled = Genome.load("mine.json"), pickle.loads(pickle.dumps(genome))
    assert (loaded.name, loaded.note, unpickled.name, unpickled.note) == ("mine", genome.note, "sample", genome.note)
    from_arrays = Genome.from_arrays(genome.threshold, genome.first, genome.second)
    assert {loaded, unpickled, from_arrays, Genome(genome.rules)} == {genome} != {QUICK}


@pytest.mark.parametrize("neighbour", Direction)
def test_a_function_sees_the_neighbourhood_that_the_cell_does(neighbour):
    def away(near):
        if near.occupied != [neighbour]:
            return 1023, 0, 0
        assert len(near.empty) == 7
        return 5, Direction((neighbour + 3) % 8), Direction((neighbour + 4) % 8).name

    def site(direction):
        y, x = [(1, 2), (1, 3), (2, 3), (3, 3), (3, 2), (3, 1), (2, 1), (1, 1)][direction % 8]
        return numpy.arange(25).reshape(5, 5) == 5 * y + x

    world = World(size=5, seed=1, density=0, mutation=0, backend="cpu")
    world.place(site(neighbour), "threshold:1023")
    world.place(numpy.arange(25).reshape(5, 5) == 12, Genome.from_function(away), energy=20)
    world.step()
    assert_array_equal(world.array("energy") > 0, site(neighbour) | site(neighbour + 3) | site(neighbour + 4))
    assert world.species()["away"] == 2


def test_genomes_found_species_by_their_names():
    assert list(World(size=16, seed=1, genomes=[QUICK, PATIENT]).species())[:2] == ["quick", "patient"]
    assert list(World(size=16, seed=1, genomes={"a;b": QUICK, "c": "threshold:9"}).species())[:2] == ["a;b", "c"]
    assert "quick" in World(size=16, seed=1, genomes=iter([QUICK])).species()
    world = World(size=16, seed=1, events=[{"at": 1, "release": PATIENT, "rect": (0, 0, 4, 4)}])
    world.step(2)
    assert world.species()["patient"] > 0


def test_a_sweep_of_a_world_runs_its_forks():
    world = World(size=16, seed=1, backend="cpu")
    world.step(10)
    table = cellarium.sweep(world, ticks=15, every=100, replicates=2, vary={"death": numpy.array([0, 0.1])})
    assert world.tick == 10 and list(table.tick) == [10, 25] * 4
    for row in table[table.tick == 25].itertuples():
        fork = world.fork(row.seed, death=row.death)
        fork.step(15)
        assert fork.statistics()["population"] == row.population


def test_the_largest_seeds_keep_every_digit():
    seeds = [1, 2**64 - 1]
    assert cellarium.sweep(size=8, ticks=0, vary={"seed": seeds}).seed.tolist() == seeds


def test_varied_genomes_go_by_their_names():
    table = cellarium.sweep(ticks=2, size=8, vary={"genomes": [QUICK, Genome(PATIENT.rules, name="quick")]})
    assert list(table.genomes.unique()) == ["quick", "quick (2)"]


def test_varied_terrains_are_told_apart():
    table = cellarium.sweep(ticks=2, size=8, vary={"terrain": [numpy.zeros((8, 8), int), numpy.full((8, 8), 255)]})
    assert (table.groupby("terrain").population.max() > 0).tolist() == [True, False]


def test_genomes_of_one_name_are_told_apart_in_a_tournament():
    table = cellarium.tournament([Genome(QUICK.rules), Genome(PATIENT.rules)], size=8, ticks=2, seeds=1)
    assert list(table.genome.unique()) == ["genome", "genome (2)"]


@pytest.mark.parametrize("table", ["statistics", "genes"])
def test_measure_adds_columns_and_changes_none(table, backend):
    settings = {"ticks": 12, "every": 5, "size": 12, "replicates": 3, "table": table, "backend": backend}
    settings["vary"] = {"genomes": [QUICK, PATIENT], "death": [0, 1]}
    worlds, threads = [], set()

    def measure(world):
        threads.add(threading.current_thread())
        return {"cells": numpy.count_nonzero(world.array("energy")), **({"late": "yes"} if world.tick > 5 else {})}

    plain, measured = cellarium.sweep(**settings), cellarium.sweep(measure=measure, finished=worlds.append, **settings)
    assert_frame_equal(measured.drop(columns=["cells", "late"]), plain)
    assert measured.attrs == plain.attrs and threads == {threading.current_thread()}
    assert (measured.late.isna() == (measured.tick <= 5)).all()
    last = measured.groupby("run").last()
    assert [(it.tick, it.seed, it.statistics()["population"]) for it in worlds] == list(
        zip(last.tick, last.seed, last.cells, strict=True)
    )


def test_a_final_world_goes_on_as_a_fork_would_with_its_tree():
    world, finals = World(size=16, seed=1, backend="cpu"), []
    world.trace(every=4)
    world.step(10)
    table = cellarium.sweep(world, ticks=15, replicates=2, finished=finals.append)
    for final, seed in zip(finals, table.seed.unique(), strict=True):
        fork = world.fork(int(seed))
        fork.step(15)
        assert_frame_equal(final.run(5), fork.run(5))
        assert_frame_equal(final.descent(), fork.descent())


@pytest.mark.parametrize(
    ("measure", "words"),
    [
        ("energy", "a function"),
        (lambda world: 5, "a dictionary of columns"),
        (lambda world: {"population": 5}, "already has a column"),
        (lambda world: world.step() or {}, "changed its world"),
        (lambda world: world.set(death=0.5) or {}, "changed its world"),
        (lambda world: world.clear() or {}, "changed its world"),
    ],
)
def test_a_measure_that_would_spoil_the_table_is_refused(measure, words):
    with pytest.raises(ValueError, match=words):
        cellarium.sweep(size=8, ticks=3, measure=measure)


def test_an_interrupted_measure_keeps_the_rows_so_far():
    def measure(world):
        if world.tick == 2:
            raise KeyboardInterrupt
        return {"twice": 2 * world.tick}

    with pytest.raises(KeyboardInterrupt):
        cellarium.sweep(size=8, ticks=3, measure=measure)
    assert cellarium.interrupted().twice.tolist() == [0, 2] and cellarium.interrupted().attrs["ticks"] == 3


def test_every_table_says_what_made_it():
    world = World(size=12, seed=1, events=[{"at": 2, "set": {"death": 0.1}}])
    tables = [world.run(5), world.record(5)]
    world.set(victory="costly")
    names = ["phylogeny", "descent", "muller", "atlas", "diversity", "genes", "zones"]
    tables += [getattr(world, name)() for name in names]
    tables += [cellarium.sweep(world, ticks=2), cellarium.invade(world, QUICK, ticks=2, replicates=1, share=1)]
    for table in tables:
        Path("again.toml").write_text(table.attrs["scenario"])
        again = World("again.toml")
        again.step(10)
        assert (table.attrs["version"], again.digest()) == (cellarium.__version__, world.digest())
    games = cellarium.tournament([QUICK], size=8, ticks=8, seeds=1, death=0.25)
    assert "death = 0.25" in games.attrs["scenario"] and games.attrs["version"] == cellarium.__version__
    assert (games.attrs["ticks"], games.attrs["stagger"], list(games.attrs["genomes"])) == (8, 2, ["quick"])


def test_a_sweep_is_done_again_from_what_its_table_says():
    table = cellarium.sweep(size=8, ticks=9, every=4, seed=5, replicates=2, crowding=0.5, vary={"death": [0, 0.1]})
    Path("again.toml").write_text(table.attrs["scenario"])
    keys = {key: table.attrs[key] for key in ["ticks", "every", "seed", "replicates", "paired_seeds", "vary"]}
    assert_frame_equal(cellarium.sweep("again.toml", **keys), table)


def test_a_scenario_says_when_it_no_longer_makes_its_world():
    world = World(size=8, seed=1)
    world.step(7)
    assert not world.scenario.startswith("#")
    world.clear()
    assert world.scenario.startswith("# At tick 7 the world was edited")
