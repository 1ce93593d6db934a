"""Life on the endless plane."""

import pickle

import numpy
import pytest

from cellarium import World

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]


def test_a_pattern_runs_for_as_long_as_it_is_asked_to():
    world = World("life", pattern="r-pentomino")
    world.step(100)
    world = pickle.loads(pickle.dumps(world)).fork()
    table = world.run(1003, every=500)
    assert table.population.iloc[-1] == 116 and table.density.isna().all()
    assert (world.edges, world.corner, world.size) == ("plane", (-241, -259), (501, 525))
    assert world.array("alive").shape == world.image().shape[:2] == world.shape
    assert "endless plane" in repr(world) and world._repr_png_().startswith(b"\x89PNG")


def test_cells_are_written_and_read_anywhere():
    world = World("life", edges="plane", density=0)
    assert world.array("alive").shape == (0, 0)
    world.write(rect=(-900_000_000, -7, 3, 3), alive=GLIDER)
    world.step(40)
    assert world.corner == (-899_999_990, 3) and world.array("alive").tolist() == GLIDER
    world.clear(numpy.eye(3, dtype=bool))
    assert world.statistics()["population"] == 4

    world.write(rect=(5, 5_000, 1, 1), alive=[[1]])
    with pytest.raises(ValueError, match="may cover up to"):
        world.array("alive")
    with pytest.raises(ValueError, match=r"at the site \(-1, 0\)"):
        world.write(rect=(-2, 0, 2, 1), alive=[[0, 256]])
    with pytest.raises(ValueError, match="reaches outside the plane"):
        world.array("alive", (2**30, 0, 1, 1))
    world.clear()
    assert world.size == (0, 0)


def test_a_record_and_a_video_cover_all_that_the_cells_reach(tmp_path):
    world = World("life", pattern="glider")
    record = world.record(40, every=20)
    assert (record.x.min(), record.x.max(), world.tick) == (-1, 11, 40)
    assert record.alive.sum(["x", "y"]).values.tolist() == [5, 5, 5]
    views = world.video(tmp_path / "glider.gif", 400, every=200, size=64)
    x, y, width, height = views[max(views)]
    assert min(views) == 40 and x <= 9 and y <= 9 and x + width >= 112 and y + height >= 112
