"""Editing, copying and recording a world."""

import copy
import pickle
from pathlib import Path

import numpy
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from phyloframe import legacy as phylo

from cellarium import Genome, World

RELEASED = Path(__file__).parents[1] / "data/released"


def grown(model="competition", backend="cpu", **settings):
    world = World(model, size=(36, 28), seed=5, backend=backend, **settings)
    world.step(15)
    return world


def arrays(world):
    return {field: world.array(field) for field in world.fields}


def future(world):
    world.step(12)
    return world.tick, world.digest(), world.statistics()["population"]


def test_writing_back_what_was_read_changes_nothing(model, backend):
    world = grown(model, backend)
    world.save("before.cells")
    world.write(**arrays(world))
    for field, values in arrays(world).items():
        world.write(**{field: numpy.asfortranarray(values.astype(">i8"))})
        world.write(rect=(30, 3, 5, 7), **{field: values[3:10, 30:35].tolist()})
    world.save("after.cells")
    assert Path("before.cells").read_bytes() == Path("after.cells").read_bytes()
    assert future(world) == future(grown(model))


def test_arrays_carry_all_of_a_world_into_another(model, backend):
    world, other = grown(model), World(model, size=(36, 28), seed=6, backend=backend)
    other.step(15)
    other.write(**arrays(world))
    other.reseed(5)
    assert other.digest() == world.digest()
    assert future(other) == future(world)


def test_fields_left_out_stay_and_no_energy_means_no_cell(backend):
    world = grown(backend=backend)
    before = arrays(world)
    energy = numpy.where(before["energy"] > 0, 77, 0)
    energy[:, :10] = 0
    world.write(energy=energy)
    assert_array_equal(world.array("energy"), energy)
    for field in "rules", "founder", "generation", "hue":
        assert_array_equal(world.array(field)[:, 10:], before[field][:, 10:])
        assert not world.array(field)[:, :10].any()
    assert world.statistics()["population"] == numpy.count_nonzero(energy)


def test_new_cells_found_families_of_their_own():
    world = grown()
    known = world.array("founder")
    world.clear()
    world.write(rect=(1, 1, 2, 1), energy=[[3, 4]], rules=numpy.tile(Genome.load("threshold:9").rules, (1, 2, 1)))
    founders = world.array("founder")[1, 1:3]
    assert founders[0] != founders[1] and founders.min() > known.max()


def test_a_glider_glides(backend):
    world = World("life", size=8, backend=backend)
    glider = numpy.zeros((8, 8), bool)
    glider[[0, 1, 2, 2, 2], [1, 2, 0, 1, 2]] = True
    world.write(alive=glider)
    world.step(4)
    assert_array_equal(world.array("alive"), numpy.roll(glider, (1, 1), (0, 1)))


def test_clear_takes_cells_and_leaves_the_ground(model, backend):
    world = grown(model, backend)
    before = arrays(world)
    mask = numpy.random.default_rng(1).random(world.shape) < 0.5
    world.clear(mask)
    assert before[world.fields[0]][mask].any()
    for field, values in before.items():
        if field not in ("food", "water"):
            values[mask] = 0
        assert_array_equal(world.array(field), values)


def test_nothing_is_placed_on_rock(backend):
    terrain = numpy.zeros((28, 36), int)
    terrain[4] = 255
    world = grown(backend=backend, terrain=terrain)
    genome = Genome.from_arrays(9, "N", "S", name="mine")
    world.place(numpy.ones(world.shape, bool), genome, energy=4)
    assert_array_equal(world.array("energy"), numpy.where(terrain == 255, 0, 4))
    assert (world.species()["mine"], Genome(world.array("rules")[0, 0])) == (27 * 36, genome)


def test_forks_copies_and_pickles_have_the_same_future(model, backend):
    world = grown(model, backend)
    twins = [world.fork(), copy.copy(world), copy.deepcopy(world), pickle.loads(pickle.dumps(world))]
    other = world.fork(seed=2)
    assert {(twin.backend, twin.tick, twin.digest()) for twin in [*twins, other]} == {(backend, 15, world.digest())}
    expected = future(world)
    assert [future(twin) for twin in twins] == [expected] * 4
    assert (future(other) == expected) == (model == "life")


def test_a_world_on_several_devices_is_the_same_world(model):
    shared, whole = grown(model, "gpu", device=[0, 0]), grown(model)
    assert shared.device.startswith("2 devices: ")
    mask = numpy.eye(28, 36, dtype=bool)
    for world in shared, whole:
        world.clear(mask)
    assert_array_equal(shared.image(), whole.image())
    assert future(shared.fork()) == future(shared) == future(whole)
    with pytest.raises(ValueError, match="at least one"):
        World(model, device=[])


def test_a_released_pickle_opens():
    world, genome = pickle.loads((RELEASED / "v1.pickle").read_bytes())
    again = World(size=(6, 4), seed=1, backend="cpu")
    again.trace()
    again.step(25)
    assert future(world) == future(again)
    assert_frame_equal(world.phylogeny(), again.phylogeny())
    # It keeps the aim that this name had when it was pickled.
    earlier = World(size=3, seed=0, density=1, threshold_min=9, threshold_max=9).array("rules")[0, 0]
    assert (genome, genome.name) == (Genome(earlier), "threshold:9")


def test_record(model):
    world, twin = grown(model), grown(model)
    record = world.record(20, every=10)
    assert list(record.tick) == [15, 20, 30, 35] and world.tick == 35
    assert list(record) == [field for field in world.fields if field != "rules"]
    for tick in twin.steps(20, every=10):
        for field, values in record.sel(tick=tick).items():
            assert values.dims == ("y", "x")
            assert_array_equal(values.values, twin.array(field), strict=True)


def test_a_record_of_a_part_keeps_its_coordinates():
    world = grown()
    record = world.record(0, fields=["rules"], rect=(7, 3, 4, 2))
    assert dict(record.sizes) == {"tick": 1, "y": 2, "x": 4, "neighbourhood": 256}
    assert_array_equal(record.rules.sel(tick=15, x=8, y=4), world.array("rules")[4, 8])


def test_a_world_shows_as_its_picture(model):
    world = grown(model)
    assert world._repr_png_().startswith(b"\x89PNG") and f"{model}, 36x28" in repr(world)
    images = [world.image(color) for color in world.colors]
    assert {(image.shape, image.dtype.name) for image in images} == {((28, 36, 3), "uint8")}
    assert len({image.tobytes() for image in images}) == len(images)


def test_a_tree_goes_through_edits_forks_and_files(backend):
    world = World(size=24, seed=1, backend=backend)
    world.trace(5)
    world.step(23)
    corner = numpy.zeros(world.shape, bool)
    corner[:6, :6] = True
    world.place(corner, "threshold:12", name="mine")
    newcomer = world.array("founder")[0, 0]
    world.save("w.cells")
    trees = []
    for it in world.fork(), World("w.cells", backend="cpu"), pickle.loads(pickle.dumps(world)), world:
        it.step(20)
        trees.append(it.phylogeny())
        assert_frame_equal(trees[0], trees[-1])
    tree = trees[0]
    assert phylo.alifestd_validate(tree) and phylo.alifestd_is_chronologically_ordered(tree)
    leaves = tree[numpy.isinf(tree.destruction_time)]
    assert len(leaves) == world.statistics()["population"]
    assert_array_equal(leaves.founder, world.array("founder")[leaves.y, leaves.x])
    tree = phylo.alifestd_try_add_ancestor_id_col(tree)
    assert_array_equal(tree.founder, tree.founder[tree.ancestor_id])
    roots = tree[tree.id == tree.ancestor_id]
    assert (roots.founder == newcomer).any() and roots.origin_time[roots.founder == newcomer].min() >= 23


def test_looking_at_a_tree_does_not_change_it():
    watched, left = World(size=24, seed=1, backend="cpu"), World(size=24, seed=1, backend="cpu")
    for world in watched, left:
        world.trace(genomes=True)
    for _ in watched.steps(45, every=7):
        watched.phylogeny()
    left.step(45)
    assert_frame_equal(watched.phylogeny(), left.phylogeny())


def with_edits(world):
    world.step(7)
    world.place(numpy.tri(*world.shape, -15, dtype=bool), "threshold:5")
    world.set(death=0.01)
    world.step(6)
    world.clear(numpy.eye(*world.shape, dtype=bool))
    world.write(energy=numpy.minimum(world.array("energy"), 3))
    fork = world.fork(seed=9, victory="costly")
    fork.step(9)
    return fork


def test_a_picture_rebuilds_a_world_that_was_set_placed_cleared_written_and_forked():
    world = with_edits(World(size=24, seed=1, backend="cpu"))
    world.save_png("w.png")
    rebuilt = World("w.png", backend="cpu")
    assert (rebuilt.tick, rebuilt.digest(), rebuilt.parameters) == (22, world.digest(), world.parameters)
    assert pickle.dumps(rebuilt) == pickle.dumps(world)


def test_the_tree_of_an_edited_world_reaches_back_to_its_start():
    traced, untraced = (World(size=24, seed=1, backend="cpu") for _ in range(2))
    traced.trace()
    tree = with_edits(untraced).phylogeny()
    assert tree["origin_time"].min() == 0
    assert_frame_equal(tree, with_edits(traced).phylogeny())


def test_a_world_whose_edits_are_too_large_to_carry_says_so():
    world, full = (World(size=150, seed=1, density=density, backend="cpu") for density in (0, 1))
    world.step(15)
    world.write(energy=full.array("energy"), rules=full.array("rules"))
    with pytest.warns(UserWarning, match="w.png shows the world, but cannot rebuild it"):
        world.save_png("w.png")
    with pytest.warns(UserWarning, match="starts only now, at tick 15") as said:
        assert len(world.phylogeny(sample=10**6)) == world.statistics()["population"]
    assert said[0].filename == __file__
