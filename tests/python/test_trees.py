"""Lines of descent, Muller plots, and maps of what has evolved."""

import pickle
from pathlib import Path

import numpy
import pandas
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal

from cellarium import Individual, World

ROOT = Path(__file__).parents[2]
BREEDING = ROOT / "tests/data/model-files/breeding.wgsl"
FILES = "--phylogeny t.csv --descent d.csv --muller m.svg"


def assert_has_the_files(world):
    assert_frame_equal(world.phylogeny(), pandas.read_csv("t.csv"), check_dtype=False)
    assert_frame_equal(world.descent(), pandas.read_csv("d.csv", keep_default_na=False), check_dtype=False)
    assert world.muller_plot("own.svg") == Path("m.svg").read_text() == Path("own.svg").read_text()


@pytest.mark.parametrize("source", ["competition", BREEDING])
def test_a_tree_carries_on_from_python_to_the_command_line_and_back(command, source):
    command(f"run {source} --size 20 --seed 1 --ticks 93 --phylogeny-every 4 --phylogeny-genomes {FILES}")
    world = World(source, size=20, seed=1)
    world.trace(4, genomes=True)
    world.step(30)
    world.muller(), world.descent()
    world.save("a.cells")
    command("run a.cells --until 61 --save b.cells")
    world = pickle.loads(pickle.dumps(World("b.cells")))
    world.step(32)
    assert_has_the_files(world)
    assert world.descent().mutations.sum() > 0 and "genome" not in world.descent(genomes=False)
    command(f"run b.cells --until 93 --phylogeny-genomes {FILES}")
    assert_has_the_files(world)


def test_what_was_not_traced_is_found_by_running_again(command):
    command(f"run --size 20 --seed 1 --ticks 93 {FILES}")
    untraced, bare = World(size=20, seed=1), World(size=20, seed=1)
    bare.trace(descent=False, muller=False)
    for world in untraced, bare:
        world.step(93)
        assert_has_the_files(world)
    assert untraced.descent(every=31, genomes=True).tick.tolist() == [0, 31, 62, 93]


@pytest.mark.parametrize(
    ("settings", "ticks", "every"),
    [
        ({"size": 64, "seed": 3139679951366138, "mutation": 0.002, "death": 0.02}, 9000, 1000),
        (
            {
                "size": 32,
                "seed": 1,
                "genomes": "threshold:5",
                "events": [{"at": 150, "release": "threshold:6", "density": 0.1}],
            },
            600,
            20,
        ),
        ({"source": BREEDING, "seed": 1, "spring": 0.001}, 120, 5),
    ],
)
def test_a_founders_band_has_exactly_its_cells_and_appears_once(settings, ticks, every):
    world = World(**settings)
    world.trace(every)
    founders = world.record(ticks, every, ["founder"]).founder
    table = world.muller()
    clades = table.drop_duplicates("clade").set_index("clade").drop(0)
    families = clades[clades.parent == 0]
    assert families.founder.is_unique and set(families.founder) == set(clades.founder) and len(clades) > len(families)
    assert (clades.parent < clades.index).all()
    assert table.groupby("tick").cells.sum().tolist() == (founders > 0).sum(["y", "x"]).values.tolist()
    for founder, bands in table[table.clade > 0].groupby("founder"):
        drawn, true = bands.groupby("tick").cells.sum(), (founders == founder).sum(["y", "x"]).to_series()
        population = table.groupby("tick").cells.sum()
        is_followed = (true >= numpy.maximum(population / 100, 10)).cummax() | (drawn > 0)
        assert drawn[is_followed].tolist() == true[is_followed].tolist()


def test_a_released_tree_gains_a_band_for_each_family():
    world = World(ROOT / "tests/data/released/v2.cells")
    world.step(20)
    table = world.muller()
    clades = table[(table.tick == world.tick) & (table.clade > 0)]
    assert table.attrs["every"] == 5 and clades[clades.parent == 0].founder.is_unique and clades.cells.sum() > 0
    founders = world.array("founder")
    assert all(cells == (founders == founder).sum() for founder, cells in clades.groupby("founder").cells.sum().items())


def test_arrays_of_species_and_thresholds(backend):
    world = World(size=(150, 120), seed=1, edges="walls", density=0.3, backend=backend, band_rows=50)
    world.step(6)
    world.place(numpy.eye(120, 150, dtype=bool), "threshold:40", name="line")
    alive = numpy.pad(world.array("energy") > 0, 1)
    ways = [(-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1)]
    near = sum(numpy.roll(alive, (-y, -x), (0, 1))[1:-1, 1:-1] << bit for bit, (y, x) in enumerate(ways))
    assert_array_equal(
        world.array("threshold"), numpy.take_along_axis(world.array("rules"), near[..., None], 2)[..., 0] >> 6
    )
    assert numpy.bincount(world.array("species").ravel())[1:].tolist() == list(world.species().values())
    assert (world.array("species").diagonal() == 2).all()
    for name in "species", "threshold":
        assert_array_equal(world.array(name, (7, 40, 90, 30)), world.array(name)[40:70, 7:97])
    with pytest.raises(ValueError, match="did you mean `threshold`"):
        world.array("treshold")


def test_a_record_keeps_each_species_number_when_the_wild_appear():
    first = Individual({"mass": 0.5, "mood": -1, "trail": [1, 2]}, [3] * 77, name="first")
    world = World(BREEDING, seed=1, genomes=[first], spring=0.1)
    record = world.record(4, 4, ["species"])
    assert record.attrs["species"] == ["first", "wild"] and list(world.species()) == ["wild", "first"]
    assert [(record.species[-1] == number).sum() for number in (2, 1)] == list(world.species().values())


def test_tables_of_diversity_are_the_command_lines(command):
    command(
        "run --size 20 --seed 1 --ticks 30 --set terrain=gradient --diversity diversity.csv --genes genes.csv --zones zones.csv"
    )
    world = World(size=20, seed=1, terrain="gradient")
    moments = [(world.diversity(), world.genes(), world.zones()) for _ in world.steps(30)]
    for name, tables in zip(["diversity", "genes", "zones"], zip(*moments, strict=True), strict=False):
        joined = pandas.concat(tables, ignore_index=True)
        assert_frame_equal(joined, pandas.read_csv(f"{name}.csv"), check_dtype=False, rtol=0, atol=1e-6)
    with pytest.raises(ValueError, match="life has none"):
        World("life", size=8).diversity()


def test_each_placed_cell_can_have_its_own_founder(backend):
    world, disc = World(size=16, seed=1, density=0, backend=backend), numpy.tri(16, dtype=bool)
    world.place(disc, "threshold:4", founders="each")
    world.place(~disc, "threshold:9")
    assert world.diversity().founders.item() == disc.sum() + 1 == world.statistics()["founders"]
    assert world.species() == {"wild": 0, "threshold:4": disc.sum(), "threshold:9": (~disc).sum()}
    world.step(9)
    world.save_png("w.png")
    assert (World("w.png").digest(), World("w.png").species()) == (world.digest(), world.species())


def test_a_tree_reaches_back_through_a_change_of_the_rules():
    world = World(ROOT / "tests/data/released/v3-rewritten.png")
    tree = world.phylogeny()
    assert tree.origin_time.min() == 0
    assert set(tree.founder) == set(world.array("founder").flat) - {0}
    assert "# At tick 12 its rules were changed" in world.scenario
    with pytest.raises(ValueError, match="other fields at tick 12"):
        world.descent(genomes=True)
