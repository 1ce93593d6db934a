"""Python and the command line give the same worlds, tables and files."""

import subprocess
import sys
from pathlib import Path

import numpy
import pandas
import pytest
from matplotlib.image import imread
from pandas.testing import assert_frame_equal

import cellarium
from cellarium import Genome, World


def assert_is_the_file(table, path):
    # A file has six decimals.
    assert_frame_equal(table, pandas.read_csv(path), check_dtype=False, rtol=0, atol=1e-6)


def assert_same_bytes(*paths):
    assert len({Path(path).read_bytes() for path in paths}) == 1


def test_digest_table_arrays_and_files(command, model, backend):
    outputs = "--stats a.csv --export a --png a.png"
    report = command(f"run {model} --size 45x37 --seed 3 --ticks 25 --every 7 {outputs}", backend)
    world = World(model, size=(45, 37), seed=3, backend=backend)
    assert_is_the_file(world.run(25, every=7), "a.csv")
    assert (world.digest(), world.tick, world.seed, world.backend) == (report["digest"], 25, 3, backend)
    assert (world.model, world.size, world.shape, world.edges) == (model, (45, 37), (37, 45), report["edges"])
    assert world.parameters == report["parameters"]
    assert world.statistics()["population"] == report["population"] > 0

    assert sorted(world.fields) == sorted(path.stem for path in Path("a").iterdir())
    for field in world.fields:
        exported = numpy.load(f"a/{field}.npy")
        numpy.testing.assert_array_equal(world.array(field), exported, strict=True)
        numpy.testing.assert_array_equal(world.array(field, rect=(33, 5, 9, 30)), exported[5:35, 33:42], strict=True)

    world.save_png("b.png")
    world.save("b.cells")
    # With --stats, a snapshot also holds the state of that table.
    command(f"run {model} --size 45x37 --seed 3 --ticks 25 --save a.cells", backend)
    assert_same_bytes("a.png", "b.png")
    assert_same_bytes("a.cells", "b.cells")
    drawn = (imread("a.png") * 255).round()
    numpy.testing.assert_array_equal(world.image(size=drawn.shape[1::-1]), drawn)
    assert World("a.cells", backend="cpu").digest() == World("a.png", backend="cpu").digest() == report["digest"]


def test_arrays_across_bands():
    whole, banded = (
        World(size=(40, 100), seed=1, backend="cpu"),
        World(size=(40, 100), seed=1, backend="gpu", band_rows=32),
    )
    for world in whole, banded:
        world.step(9)
    for field in whole.fields:
        numpy.testing.assert_array_equal(whole.array(field, (3, 20, 30, 70)), banded.array(field, (3, 20, 30, 70)))


def test_a_known_answer():
    world = World("competition", size=64, seed=1, victory="costly")
    world.step(100)
    assert world.statistics()["population"] == 2032


def test_parameters_terrain_and_events(command):
    terrain = numpy.zeros((24, 32), int)
    terrain[:, 20:], terrain[5] = 2, 255
    numpy.save("terrain.npy", terrain)
    flags = "--set terrain=terrain.npy --set zone2.death=0.05 --set death=1e-3 --edges walls --event 'at=9, kill=0.5'"
    report = command(f"run --size 32x24 --seed 1 --ticks 30 {flags}")
    settings = {
        "size": (32, 24),
        "seed": 1,
        "edges": "walls",
        "death": 1e-3,
        "zone2": {"death": 0.05},
        "backend": "cpu",
    }
    given = World(terrain=terrain, events=[{"at": 9, "kill": 0.5}], **settings)
    scheduled = World(terrain=Path("terrain.npy"), **settings)
    scheduled.schedule(at=9, kill=0.5)
    Path("world.toml").write_text(given.scenario)
    for world in given, scheduled, World("world.toml", backend="cpu"):
        world.step(30)
        assert world.digest() == report["digest"]
        numpy.testing.assert_array_equal(world.terrain(), terrain)


def test_set_fork_and_reseed(command, backend):
    world = World(size=32, seed=1, backend=backend)
    world.step(20)
    world.save("w.cells")
    terrain = numpy.eye(32, dtype=numpy.uint8) * 255
    numpy.save("terrain.npy", terrain)
    report = command("run w.cells --reseed 2 --set victory=conquest --set terrain=terrain.npy --ticks 20")
    fork = world.fork(seed=2, victory="conquest", terrain=terrain)
    assert (world.seed, world.parameters["victory"]) != (2, "conquest")
    world.set(victory="conquest", terrain=terrain)
    world.reseed(2)
    for changed in world, fork:
        changed.step(20)
        assert changed.digest() == report["digest"]


def test_placing_is_a_release(command, backend):
    release = 'at=10, release="threshold:9", rect=[4,6,8,5], energy=7, name="mine"'
    report = command(f"run --size 32 --seed 1 --ticks 30 --event '{release}' --species species.csv")
    world = World(size=32, seed=1, backend=backend)
    world.step(10)
    mask = numpy.zeros(world.shape, bool)
    mask[6:11, 4:12] = True
    world.place(mask, "threshold:9", energy=7, name="mine")
    assert world.species()["mine"] == 40
    world.step(20)
    assert world.digest() == report["digest"]
    assert world.species() == dict(pandas.read_csv("species.csv").query("tick == 30")[["species", "cells"]].values)


@pytest.mark.parametrize("kind", ["consensus", "medoid", "sample"])
def test_champion_and_atlas(command, kind):
    command(f"run --size 32 --seed 1 --ticks 60 --champion a.json --champion-kind {kind} --atlas atlas.csv")
    world = World(size=32, seed=1, backend="cpu")
    world.step(60)
    world.champion(kind).save("b.json")
    assert_same_bytes("a.json", "b.json")
    assert_is_the_file(world.atlas().replace("", numpy.nan), "atlas.csv")


def test_phylogeny(command, backend):
    command("run --size 32 --seed 1 --ticks 95 --phylogeny tree.csv --phylogeny-sample 50")
    traced, replayed = World(size=32, seed=1, backend=backend), World(size=32, seed=1, backend=backend)
    traced.trace()
    for world in traced, replayed:
        world.step(95)
        assert_is_the_file(world.phylogeny(50), "tree.csv")


def test_video(command):
    command("run life --size 24 --seed 1 --ticks 22 --every 5 --video a.gif")
    World("life", size=24, seed=1, backend="cpu").video("b.gif", 22, every=5)
    assert_same_bytes("a.gif", "b.gif")


def test_sweep(command, model, backend):
    Path("s.toml").write_text(f"model = '{model}'\nticks = 12\nevery = 5\nreplicates = 2\n[vary]\nsize = [16, 20]")
    command("sweep s.toml --out folder")
    table = cellarium.sweep(model, ticks=12, every=5, replicates=2, vary={"size": [16, 20]}, backend=backend)
    assert_is_the_file(table, "folder/results.csv")
    assert_frame_equal(cellarium.sweep("s.toml", backend="cpu"), table)


def test_tournament(command, backend):
    Genome.load("threshold:6").save("quick.json")
    Genome.load("threshold:30").save("patient.json")
    command("tournament quick.json patient.json --out games --size 16 --ticks 20 --seeds 3 --seed 0")
    table = cellarium.tournament(
        ["quick.json", Genome.load("patient.json")], size=16, ticks=20, seeds=3, backend=backend
    )
    assert_is_the_file(table, "games/tournament.csv")


def test_the_command_is_installed_and_its_message_is_the_exception():
    program = Path(sys.executable).with_name("cellarium")
    assert subprocess.check_output([program, "--version"], text=True).split() == ["cellarium", cellarium.__version__]
    ended = subprocess.run(
        [program, "run", "--set", "mutation=7", "--ticks", "1"], check=False, capture_output=True, text=True
    )
    with pytest.raises(ValueError, match="mutation") as refusal:
        World(mutation=7)
    assert ended.returncode == 2 and str(refusal.value) in ended.stderr
