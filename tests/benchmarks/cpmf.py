"""CPMF (Cao et al., 2024): FPFH beside a pretrained ResNet-18's features of rendered views, in a memory bank.

Needs the extra `baselines`. The weights are downloaded from the Hugging Face Hub on first use.

The authors render dense single-view scans with Open3D. Here the report's renderer closes the gaps between
points, and a point takes nothing from a view in which it is hidden.
"""

from functools import cache
from itertools import product

import numpy as np
import timm
import torch
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation
from sklearn.preprocessing import normalize

from rakelight.core.report.canvas import Canvas, Frame, axes_facing
from tests.benchmarks import btf
from tests.benchmarks.memory_bank import MemoryBank

NETWORK, STAGES = "resnet18.a1_in1k", (1, 2, 3)
PIXELS = 224
TURNS = Rotation.from_euler("XYZ", list(product((0, -15, 15), repeat=3)), degrees=True).as_matrix()
SPACING_POINTS = 8  # neighbours whose disc gives the density


@cache
def network():
    return timm.create_model(NETWORK, pretrained=True, features_only=True, out_indices=STAGES).eval()


def views(scan):
    """About the scanner's direction, or +z: a grey picture, each point's column and row, and who is seen."""
    centre = scan.points.mean(axis=0)
    eye = np.array([0.0, 0.0, 1.0, 0.0]) if scan.viewpoint is None else scan.viewpoint
    axes = axes_facing(eye[:3] - eye[3] * centre, np.array([1.0, 0.0, 0.0]))
    scale = 0.45 * PIXELS / np.linalg.norm(scan.points - centre, axis=1).max()
    reach = np.median(cKDTree(scan.points).query(scan.points, [SPACING_POINTS + 1])[0])
    normals = btf.outward_normals(scan)
    for turn in TURNS:
        frame = Frame(centre, turn @ axes, scale, PIXELS, PIXELS)
        seen = normals @ frame.axes[2] > 0  # A sparse scan's far face would show through its near one.
        canvas = Canvas(frame, scan.points[seen], reach * np.sqrt(np.pi / SPACING_POINTS))
        seen[seen.copy()] = canvas.visible
        shade = 0.2 + 0.6 * np.clip(canvas.normals() @ [-0.5, 0.5, 0.5**0.5], 0, 1)  # lit from the top left
        yield 1 + canvas.opacity * (shade - 1), frame.project(scan.points)[:, :2], seen


@torch.inference_mode()
def image_features(scan):
    """(N, 448): the network's maps at each point's pixel, averaged over the views."""
    mean, deviation = (torch.tensor(network().pretrained_cfg[key])[:, None, None] for key in ("mean", "std"))
    total = 0
    for picture, places, visible in views(scan):
        maps = network()((torch.tensor(picture, dtype=torch.float32)[None, None] - mean) / deviation)
        at = torch.tensor(2 * places / PIXELS - 1, dtype=torch.float32)[None, None]
        sampled = [
            torch.nn.functional.grid_sample(each, at, padding_mode="border", align_corners=False)[0, :, 0]
            for each in maps
        ]
        total += torch.cat(sampled).T.numpy() * visible[:, None]
    return total / len(TURNS)


def features(scan):
    """Both kinds weigh the same."""
    return np.hstack([normalize(image_features(scan)), normalize(btf.features(scan))])


def cpmf(good):
    return MemoryBank(features, good)
