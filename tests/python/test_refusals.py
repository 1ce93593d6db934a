"""Bad input is named, and changes nothing."""

import pickle
import re
import sys
from pathlib import Path

import numpy
import pytest

import cellarium
from cellarium import Genome, Individual, World

SHAPE = (12, 16)
ALL = numpy.ones(SHAPE, bool)


def last_is(value, array):
    array = array.astype(numpy.int64)
    array[-1, -1] = value
    return array


CALLS = [
    (lambda w: w.array("enrgy"), "energy"),
    (lambda w: w.array(3), "field must be a string"),
    (lambda w: w.array("energy", (10, 0, 7, 1)), "16x12"),
    (lambda w: w.array("energy", (2**32 - 1, 0, 2**32 - 1, 1)), "16x12"),
    (lambda w: w.array("energy", (-1, 0, 1, 1)), "16x12"),
    (lambda w: w.array("energy", (0.5, 0, 1, 1)), "rect's x"),
    (lambda w: w.array("energy", (1, 2)), "(x, y, width, height)"),
    (lambda w: w.write(enrgy=ALL), "energy"),
    (lambda w: w.write(energy=ALL.T), "its shape is (16, 12)"),
    (lambda w: w.write(energy=5), "(12, 16)"),
    (lambda w: w.write(energy=[[1, 2], [3]]), "energy"),
    (lambda w: w.write(energy=ALL * 0.5), "0.5 is not a whole number"),
    (lambda w: w.write(energy=ALL.astype(str)), "integers"),
    (lambda w: w.write(energy=None), "integers"),
    (lambda w: w.write(energy=last_is(-1, ~ALL)), "[11, 15] in NumPy, -1 is not from 0 to 65,535"),
    (lambda w: w.write(energy=last_is(65536, ~ALL)), "65536 is not"),
    (lambda w: w.write(energy=ALL), "needs rules"),
    (lambda w: w.write(energy=ALL, rules=numpy.zeros((*SHAPE, 256), int)), "threshold"),
    (lambda w: w.write(founder=~ALL), "founder"),
    (lambda w: w.write(rect=(15, 0, 2, 1), energy=[[0, 0]]), "16x12"),
    (lambda w: w.clear(ALL.T), "mask's shape must be (12, 16)"),
    (lambda w: w.clear(ALL * 0.5), "booleans"),
    (lambda w: w.clear(ALL * 2), "booleans"),
    (lambda w: w.place(ALL, "none.json"), "none.json"),
    (lambda w: w.place(ALL, 7), "a genome"),
    (lambda w: w.place(ALL, "threshold:9", energy=0), "energy must be"),
    (lambda w: w.place(ALL, "threshold:9", energy=65536), "energy must be"),
    (lambda w: w.set(mutaton=0.1), "mutation"),
    (lambda w: w.set(victory="conquest", mutation=2), "mutation"),
    (lambda w: w.set(mutation=float("nan")), "mutation"),
    (lambda w: w.set(mutation=object()), "mutation must be"),
    (lambda w: w.set(density=0.3), "density"),
    (lambda w: w.set(terrain=numpy.full(SHAPE, 200)), "200 is not"),
    (lambda w: w.set(terrain=ALL * 0.5), "not a whole number"),
    (lambda w: w.set(terrain=numpy.zeros((2, 2, 2), int)), "(height, width)"),
    (lambda w: w.schedule(at=1, kill=0.5), "too late"),
    (lambda w: w.schedule(at=100, kil=0.5), "kill"),
    (lambda w: w.reseed(-1), "seed must be"),
    (lambda w: w.fork(seed="x"), "seed"),
    (lambda w: w.step(-1), "ticks must be"),
    (lambda w: w.step(1.5), "ticks must be"),
    (lambda w: w.step(2**64 - 1), "tick"),
    (lambda w: w.run(10, every=0), "every must be"),
    (lambda w: w.record(10, fields=["x"]), "founder"),
    (lambda w: w.record(10**15, every=1), "memory"),
    (lambda w: w.record(2**53 - 10, every=1, fields=["rules"]), "memory"),
    (lambda w: w.record(10, rect=(0, 0, 17, 1)), "16x12"),
    (lambda w: w.image("lineag"), "lineage"),
    (lambda w: w.image(size=0), "0"),
    (lambda w: w.image(size=10**9), "1000000000"),
    (lambda w: w.video("a.xyz", 10), "gif"),
    (lambda w: w.video("a.gif", 10, color="x"), "lineage"),
    (lambda w: w.video("a.gif", 10, fps=0), "fps"),
    (lambda w: w.champion("best"), "medoid"),
    (lambda w: w.phylogeny(0), "sample must be"),
    (lambda w: w.trace(0), "every must be"),
    (lambda w: w.save(None), "path must be"),
]


@pytest.mark.parametrize(("call", "cause"), CALLS)
def test_a_refused_call_leaves_the_world_as_it_was(call, cause):
    world = World(size=SHAPE[::-1], seed=1, backend="cpu")
    world.step(3)
    before = pickle.dumps(world)
    with pytest.raises(ValueError, match=re.escape(cause)):
        call(world)
    assert pickle.dumps(world) == before
    assert not list(Path().iterdir())


def test_a_bad_value_in_the_last_piece_of_a_large_write_changes_none(backend):
    world = World(size=(256, 160), seed=1, backend=backend)
    before = world.digest()
    with pytest.raises(ValueError, match="-1 is not"):
        world.write(energy=last_is(-1, numpy.zeros(world.shape)))
    assert world.digest() == before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: World("lfe"), "life"),
        (lambda: World(None), "source must be"),
        (lambda: World(size=0), "size"),
        (lambda: World(size=(1, 2, 3)), "1x2x3"),
        (lambda: World(size=2.5), "2.5"),
        (lambda: World("factions", size=60_000, backend="cpu"), "memory"),
        (lambda: World(seed=-1), "seed"),
        (lambda: World(seed=2**64), "seed"),
        (lambda: World(edges="wall"), "walls"),
        (lambda: World(backend="cuda"), "cpu"),
        (lambda: World(threads=0), "threads"),
        (lambda: World(threads=10**6), "threads"),
        (lambda: World("life", victory="costly"), "victory"),
        (lambda: World(events={"at": 1}), "an event must be"),
        (lambda: World("life", size=8).champion(), "life has none"),
        (lambda: World("life", size=8).phylogeny(), "life has none"),
        (lambda: World("life", size=8).trace(), "life has none"),
        (lambda: World("life", size=8).terrain(), "competition, not life"),
        (lambda: World("life", size=8).place(numpy.ones((8, 8), bool), "threshold:9"), "life has none"),
        (lambda: World("life", size=8).write(alive=numpy.full((8, 8), 2)), "alive"),
        (lambda: World("factions", size=32, seed=1).write(faction=numpy.full((32, 32), 99)), "faction has 99"),
        (lambda: World(size=8, density=0).champion(), "no "),
        (lambda: Genome([1, 2]), "(256,)"),
        (lambda: Genome(numpy.zeros(256, int)), "threshold"),
        (lambda: Genome.from_arrays(1024, 0, 0), "1 to 1,023"),
        (lambda: Genome.from_arrays(5, "up", 0), "'up'"),
        (lambda: Genome.from_function(lambda near: 5), "neighbourhood 0"),
        (lambda: Genome.from_function(lambda near: (near or 1, 0, near // 25)), "second for neighbourhood 200"),
        (lambda: cellarium.sweep(), "needs ticks"),
        (lambda: cellarium.sweep(None), "source must be"),
        (lambda: cellarium.sweep(ticks=5, vary={"mutation": [0, 2]}), "mutation"),
        (lambda: cellarium.sweep(ticks=5, vary={"mutation": 0.1}), "a list"),
        (lambda: cellarium.sweep(ticks=5, replicates=0), "replicates"),
        (lambda: cellarium.sweep("life", ticks=5, size=8, table="species"), "life has none"),
        (lambda: Individual({"a": "much"}), "a must be a number"),
        (lambda: Individual({"a,b": 1}), "a key of cell"),
        (lambda: Individual([1, 2]), "a dictionary"),
        (lambda: Individual(genes=[65536]), "0 to 65,535"),
        (lambda: World(genomes=Individual(genes=[1])), "model file"),
        (lambda: cellarium.tournament([Individual()]), "give model="),
        (lambda: cellarium.tournament(["threshold:6"], model="life"), "life has none"),
        (lambda: cellarium.invade("threshold:6", "threshold:9", model="life"), "life has none"),
        (lambda: cellarium.invade(World(size=8), "threshold:9", model="competition"), "has its own"),
        (lambda: cellarium.tournament([]), "one genome or more"),
        (lambda: cellarium.invade("threshold:6", "threshold:9", share=2), "share"),
        (lambda: cellarium.invade("threshold:6", "threshold:9", replicates=None), "replicates must be"),
        (lambda: cellarium.invade(World("life", size=8), "threshold:9"), "resident"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        call()


def test_a_damaged_pickle_is_refused():
    pickled = bytearray(pickle.dumps(World(size=16, seed=1, backend="cpu")))
    pickled[len(pickled) // 2] ^= 1
    with pytest.raises(ValueError, match="damaged"):
        pickle.loads(pickled)


def test_a_file_that_cannot_be_written_is_named():
    Path("file").touch()
    with pytest.raises((OSError, ValueError), match="file/w.cells"):
        World(size=8).save("file/w.cells")


@pytest.mark.parametrize(("library", "call"), [("pandas", "run"), ("xarray", "record")])
def test_a_missing_library_is_named_before_any_work(monkeypatch, library, call):
    monkeypatch.setitem(sys.modules, library, None)
    world = World(size=8)
    with pytest.raises(ModuleNotFoundError, match=f"pip install {library}"):
        getattr(world, call)(10)
    assert world.tick == 0
