"""Seconds that CloudCompare and Open3D take for their nearest equivalents. One that is missing is skipped."""

import importlib.util
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import trimesh

from tests.benchmarks.timing import seconds

NEIGHBOURS = 30
ICP_POINTS = 50_000  # what CloudCompare samples by default


def alone(points, spacing):
    """By title."""
    if shutil.which("CloudCompare"):
        radius = spacing * (NEIGHBOURS / np.pi) ** 0.5
        yield (
            "CloudCompare, one roughness pass",
            _cloudcompare([trimesh.PointCloud(points)], "-ROUGH", str(radius)),
        )
    if importlib.util.find_spec("open3d"):
        import open3d

        cloud = open3d.geometry.PointCloud(open3d.utility.Vector3dVector(points.copy()))
        search = open3d.geometry.KDTreeSearchParamKNN(NEIGHBOURS)
        fpfh = open3d.pipelines.registration.compute_fpfh_feature
        yield (
            "Open3D, normals and FPFH",
            seconds(cloud.estimate_normals, search) + seconds(fpfh, cloud, search),
        )


def against(points, mesh):
    """By title. Neither searches for the pose, so the points must lie on the mesh already."""
    if shutil.which("CloudCompare"):
        yield (
            "CloudCompare, ICP and cloud-to-mesh distance",
            _cloudcompare([trimesh.PointCloud(points), mesh], "-ICP", "-C2M_DIST"),
        )
    if importlib.util.find_spec("open3d"):
        yield "Open3D, ICP and distance to the mesh", seconds(_open3d_against, points, mesh)


def _open3d_against(points, mesh):
    import open3d

    vectors, registration = open3d.utility.Vector3dVector, open3d.pipelines.registration
    model = open3d.geometry.TriangleMesh(
        vectors(np.array(mesh.vertices)), open3d.utility.Vector3iVector(np.array(mesh.faces))
    )
    target = model.sample_points_uniformly(ICP_POINTS, use_triangle_normal=True)
    some = open3d.geometry.PointCloud(vectors(points[:: len(points) // ICP_POINTS].copy()))
    method = registration.TransformationEstimationPointToPlane()
    pose = registration.registration_icp(
        some, target, mesh.scale / 50, estimation_method=method
    ).transformation
    scene = open3d.t.geometry.RaycastingScene()
    scene.add_triangles(open3d.t.geometry.TriangleMesh.from_legacy(model))
    scene.compute_distance(trimesh.transform_points(points, pose).astype(np.float32))


def _cloudcompare(shapes, *command):
    """Without the time to start and to load."""
    with tempfile.TemporaryDirectory() as folder:
        load = ["CloudCompare", "-SILENT", "-AUTO_SAVE", "OFF"]
        for number, shape in enumerate(shapes):
            shape.export(path := Path(folder, f"{number}.ply"))
            load += ["-O", path]
        options = {
            "env": os.environ | {"QT_QPA_PLATFORM": "offscreen"},
            "check": True,
            "capture_output": True,
        }
        return seconds(subprocess.run, [*load, *command], **options) - seconds(
            subprocess.run, load, **options
        )
