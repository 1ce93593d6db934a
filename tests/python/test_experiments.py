"""Genomes, and experiments with many worlds."""

import pickle

import numpy
import pytest
from numpy.testing import assert_array_equal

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


def test_varied_genomes_go_by_their_names():
    table = cellarium.sweep(ticks=2, size=8, vary={"genomes": [QUICK, Genome(PATIENT.rules, name="quick")]})
    assert list(table.genomes.unique()) == ["quick", "quick (2)"]


def test_varied_terrains_are_told_apart():
    table = cellarium.sweep(ticks=2, size=8, vary={"terrain": [numpy.zeros((8, 8), int), numpy.full((8, 8), 255)]})
    assert (table.groupby("terrain").population.max() > 0).tolist() == [True, False]


def test_genomes_of_one_name_are_told_apart_in_a_tournament():
    table = cellarium.tournament([Genome(QUICK.rules), Genome(PATIENT.rules)], size=8, ticks=2, seeds=1)
    assert list(table.genome.unique()) == ["genome", "genome (2)"]


def test_an_invasion_is_what_a_world_would_do():
    table = cellarium.invade("threshold:6", PATIENT, size=24, settle=20, ticks=40, every=20, replicates=3, share=0.05)
    assert list(table.tick) == [40, 60] * 3
    for row in table.itertuples():
        release = {"at": 20, "release": PATIENT, "density": 0.05}
        world = World(size=24, seed=row.seed, genomes="threshold:6", mutation=0, events=[release])
        world.step(row.tick)
        assert (row.invaders, row.population) == (world.species()["patient"], world.statistics()["population"])
        assert (row.share, row.established) == (row.invaders / row.population, row.share >= 0.1)


def test_the_chance_of_establishing_has_wilsons_interval():
    world = World(size=16, seed=1, genomes="threshold:6", backend="cpu")
    table = cellarium.invade(world, PATIENT, ticks=1, replicates=10, share=1, vary={"death": [0, 1]})
    ends = table.groupby("death")[["chance", "low", "high"]].last()
    # For none of ten, the upper end is z² / (10 + z²).
    numpy.testing.assert_allclose(ends, [[1, 0.72247, 1], [0, 0, 0.27753]], atol=1e-5)
