"""The queue of a lot, which the window and a batch share."""

import pytest

from rakelight.core.batch.lot import Lot
from rakelight.core.batch.queue import ReviewQueue, Turn
from rakelight.core.batch.shared import recipe_in, reserved
from rakelight.core.errors import RakelightError
from rakelight.core.inspection.recipe import Recipe
from rakelight.core.progress import Cancelled

LIMITED = Recipe(tolerances={"max_depth_mm": 1})


@pytest.fixture
def queue(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.ply").touch()
    return ReviewQueue(Lot.open(tmp_path), Recipe())


def worked_off(queue, spared=None):
    names = []
    while turn := queue.take(spared):
        assert queue.take(spared) is None
        queue.finish(turn.name, {"verdict": "pass"})
        names.append(turn.name[0])
    return "".join(names)


def test_a_fault_stays_with_its_part_and_a_cancel_does_not():
    def cancelled(progress):
        raise Cancelled

    assert Turn("a", lambda _: 1 / 0).run()["verdict"] == "error"
    with pytest.raises(Cancelled):
        Turn("a", cancelled).run()


def test_verdicts_come_before_decisions_and_the_open_part_is_spared(queue):
    queue.share(("decision",), ["a.ply", "b.ply"])
    queue.hasten("c.ply")
    assert worked_off(queue, "b.ply") == "caba"
    assert [name for name in queue.rows if queue.is_pending(name)] == ["b.ply"]


def test_decisions_outlast_a_cancel_and_a_turn_that_began_without_them(queue):
    worked_off(queue)
    queue.share(("first",), ["a.ply"])
    queue.finish(queue.take().name, None)
    turn = queue.take()
    queue.share(("second",), ["a.ply"])
    queue.finish(turn.name, {})
    assert queue.undecided == {"a.ply": ("first", "second")}


def test_a_new_recipe_withdraws_the_verdicts_unless_a_batch_has_the_folder(queue):
    worked_off(queue)
    with reserved(queue.lot.results), pytest.raises(RakelightError, match="another batch"):
        queue.change_recipe(LIMITED, "a.ply")
    assert (queue.recipe, queue.waiting) == (Recipe(), {})
    queue.change_recipe(LIMITED, "a.ply")
    assert [row.get("verdict") for row in queue.rows.values()] == ["pass", None, None]
    assert (recipe_in(queue.lot.results), worked_off(queue)) == (LIMITED, "bc")
