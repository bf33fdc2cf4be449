"""Every item of a 3MF build is placed, or the file is refused."""

import io
import zipfile

import numpy as np
import pytest
import trimesh

from rakelight.core import RakelightError

CORNERS = (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)
MESH = "<mesh><vertices>{}</vertices><triangles>{}</triangles></mesh>".format(
    "".join('<vertex x="{}" y="{}" z="{}"/>'.format(*corner) for corner in CORNERS),
    "".join('<triangle v1="{}" v2="{}" v3="{}"/>'.format(*face) for face in ("021", "013", "032", "123")),
)
SPACES = "http://schemas.microsoft.com/3dmanufacturing"


def model(objects, items="", unit="millimeter"):
    listed = "".join(f'<object id="{n}">{content}</object>' for n, content in enumerate(objects, 1))
    head = f'<model unit="{unit}" xmlns="{SPACES}/core/2015/02" xmlns:p="{SPACES}/production/2015/06">'
    return f"{head}<resources>{listed}</resources><build>{items}</build></model>"


def use(number, x=0, more="", tag="item"):
    return f'<{tag} objectid="{number}" transform="1 0 0 0 1 0 0 0 1 {x} 0 0" {more}/>'


def group(*uses):
    return f"<components>{''.join(use(*each, tag='component') for each in uses)}</components>"


def packed(root, other=None):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("3D/3dmodel.model", root)
        archive.writestr("3D/Pad.model", other or model([MESH]))
    return file.getvalue()


ELSEWHERE = 'p:path="/3D/Pad.model"'


@pytest.mark.parametrize(
    "root",
    [
        model([MESH], use(1, 0, 'partnumber="A"') + use(1, 5, 'partnumber="A"')),
        model([MESH], use(1) + use(1, 5, ELSEWHERE)),
        model([group((1, 0, ELSEWHERE), (1, 5, ELSEWHERE))], use(1)),
        model([MESH, group((1, -1), (1, 4))], use(2, 1)),
    ],
    ids=["one part number", "an item elsewhere", "components elsewhere", "nested"],
)
def test_each_body_is_there_once(opened, root):
    scan = opened("a.3mf", packed(root))
    assert (scan.unit, len(scan.faces)) == ("mm", 8)
    assert np.array_equal(scan.points, np.r_[CORNERS, np.add(CORNERS, (5, 0, 0))])


def test_points_keep_the_order_by_which_earlier_releases_named_them(opened):
    objects = [MESH, MESH, group((1, 10), (2, 12), (1, 14), (2, 16))]
    content = packed(model(objects, use(2) + use(3) + use(1, 2) + use(2, 4) + use(3, 20)))
    scene = trimesh.load_scene(io.BytesIO(content), "3mf", process=False)
    starts = [scene.graph.get(node)[0][0, 3] for node in scene.graph.nodes_geometry]
    assert opened("a.3mf", content).points[::4, 0].tolist() == starts


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (packed(model([MESH], use(1) + use(7))), "object 7"),
        (packed(model([MESH], use(1) + use(1, 5, 'p:path="/gone.model"'))), "lacks its part gone.model"),
        (packed(model([MESH], use(1) + use(1, 5, ELSEWHERE)), model([MESH], unit="inch")), "different units"),
        (packed(model([MESH.replace("</mesh>", "<beamlattice/></mesh>")], use(1))), "beamlattice"),
        (packed(model([MESH.replace('v3="3"', 'v3="4"'), MESH], use(1) + use(2, 5))), "does not exist"),
        (packed(model([group((1, 0))], use(1))), "damaged"),
        (packed(model([MESH, *(group((n, 0), (n, 1)) for n in range(1, 60))], use(60))), "limit"),
    ],
    ids=["no object", "no model", "units", "lattice", "another's vertex", "circular", "endless"],
)
def test_what_cannot_be_read_whole_is_refused(opened, content, cause):
    with pytest.raises(RakelightError, match=cause):
        opened("a.3mf", content)
