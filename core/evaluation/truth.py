"""True labels for a scan: 1 for a defect, 0 for sound surface, and -1 where nothing is scored."""

import os
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.spatial import cKDTree

from rakelight.core.errors import RakelightError
from rakelight.core.evaluation.label_list import label_list
from rakelight.core.evaluation.metrics import unscored
from rakelight.core.io import READ_FORMATS, read
from rakelight.core.io.atomic import cause
from rakelight.core.io.encoding import read_text
from rakelight.core.io.exports.mask import ANOMALY, NOT_ASSESSED, SOUND
from rakelight.core.scan import Scan
from rakelight.core.support.arrays import Array, Ints

LABEL_NAMES = ("true_label", "label", "labels", "gt", "ground_truth", "truth")
"""Fields that are taken for true labels without being told."""
PROBES = 2_000
"""Points at which a cloud's spacing is measured."""
LEAST_MATCHED = 0.5
"""The share of a scan's points that a labelled cloud must cover to be a cloud of the same scan."""


def label_fields(scan: Scan) -> list[str]:
    """The fields that could hold labels, being whole numbers, with those in `LABEL_NAMES` first."""
    names = [name for name, values in scan.fields.items() if _are_labels(values)]
    return sorted(names, key=lambda name: name.lower() not in LABEL_NAMES)


def own_labels(scan: Scan) -> Ints | None:
    """From a field of whole numbers whose name is in `LABEL_NAMES`, if there is one."""
    named = [name for name in label_fields(scan) if name.lower() in LABEL_NAMES]
    return labels_from_field(scan, named[0]) if named else None


def labels_from_field(scan: Scan, name: str) -> Ints:
    """Values above 0 are defects. Those below 0, and NaN, are not scored."""
    if name not in scan.fields:
        raise RakelightError(f"The scan has no field {name!r}; it has {', '.join(scan.fields) or 'none'}.")
    return _labels(scan.fields[name], f"The field {name!r}")


def labels_from_file(scan: Scan, path: str | os.PathLike[str]) -> Ints:
    """From a mask of a gridded scan, a list with one label for each point, or a labelled cloud."""
    path = Path(path)
    try:
        values = _plain_values(path, scan)
    except RakelightError as error:
        raise RakelightError(f"{path.name}: {error}") from error
    except OSError as error:
        raise RakelightError(f"Cannot read {path}: {cause(error)}.") from error
    except (ValueError, EOFError, Image.DecompressionBombError) as error:
        raise RakelightError(f"{path.name} is damaged, or holds something other than labels.") from error
    if values is None:
        return _by_position(scan, read(path), path.name)
    if values.ndim > 1 and values.shape != scan.grid:
        shape = "has no grid" if scan.grid is None else f"is {scan.grid[1]} × {scan.grid[0]}"
        raise RakelightError(
            f"{path.name} is {values.shape[1]} × {values.shape[0]} pixels; the scan {shape}."
        )
    labels = _labels(values.ravel(), path.name)
    if values.ndim > 1:
        return labels[scan.pixel_numbers()]
    if len(labels) == len(scan):
        return labels
    if scan.source_rows is not None and len(labels) == len(scan) + scan.skipped:
        return labels[scan.source_rows]
    raise RakelightError(f"{path.name} holds {len(labels):,} labels, and the scan {len(scan):,} points.")


def _plain_values(path: Path, scan: Scan) -> Array | None:
    """The values of a mask or a list, or None for a file that is neither."""
    suffix = path.suffix.lower()
    if suffix in (".png", ".tif", ".tiff"):
        with Image.open(path) as image:
            pixels = np.asarray(image if len(image.getbands()) == 1 else image.convert("RGB"))
        shades: Array = pixels if pixels.ndim == 2 else pixels.max(axis=2)
        exported = suffix == ".png" and np.isin(shades, (SOUND, NOT_ASSESSED, ANOMALY)).all()
        return unscored(shades.astype(np.int16), shades == NOT_ASSESSED) if exported else shades
    if suffix == ".npy":
        values = np.squeeze(np.load(path, mmap_mode="r", allow_pickle=False))
        return np.array(values) if values.ndim == 1 or values.shape == scan.grid else None
    if suffix in READ_FORMATS["Text"]:
        return label_list(read_text(path), LABEL_NAMES)
    return None


def _by_position(scan: Scan, cloud: Scan, name: str) -> Ints:
    """Each point takes the label of the cloud's nearest, unless that is further than the cloud's spacing."""
    known = [field for field in cloud.fields if field.lower() in (*LABEL_NAMES, "anomaly_label")]
    fields = sorted(known, key=lambda field: field == "anomaly_label") or label_fields(cloud)
    if not fields or (not known and len(fields) > 1):
        raise RakelightError(f"{name} must have one column of labels beside x, y and z, or one named label.")
    labels = labels_from_field(cloud, fields[0])
    if fields[0] == "anomaly_label" and "assessed" in cloud.fields:
        labels = unscored(labels, cloud.fields["assessed"] == 0)
    if np.array_equal(scan.points, cloud.points):
        return labels
    tree = cKDTree(cloud.points)
    spacing = np.median(tree.query(cloud.points[:: 1 + len(cloud) // PROBES], [5])[0])
    distance, nearest = tree.query(scan.points, workers=-1)
    if np.mean(distance <= spacing) < LEAST_MATCHED:
        raise RakelightError(f"The points of {name} do not lie on the scan: check its unit and position.")
    return np.where(distance <= spacing, labels[nearest], -1).astype(np.int8)


def _are_labels(values: Array) -> bool:
    if values.ndim != 1 or values.dtype.kind not in "biuf":
        return False
    return values.dtype.kind != "f" or np.array_equal(values, np.round(values), equal_nan=True)


def _labels(values: Array, what: str) -> Ints:
    if not _are_labels(values):
        raise RakelightError(f"{what} does not hold labels, which are one whole number for each point.")
    return np.select([values > 0, values == 0], [1, 0], -1).astype(np.int8)
