"""Draws everybody: first their shadows on the ground, and later the people themselves, from far to near."""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, f32, inlined, kernel
from uuct_sim.simulators.builtin import raster, shadows
from uuct_sim.simulators.builtin.light import Sunlight
from uuct_sim.simulators.builtin.people import compositing, drawing, extents, skeleton
from uuct_sim.simulators.builtin.people.body import SKULL
from uuct_sim.simulators.builtin.people.figures import DETAIL_LIMITS, Figures
from uuct_sim.simulators.builtin.scenery.layout import Scenery
from uuct_sim.simulators.builtin.scenery.shade import store_in_sun, take_sun

BODY_RADIUS = 0.75  # statures; a sphere this large around the pelvis holds a person in any pose
SHADOW_DETAIL = 0.6  # a shadow is cast by the mesh that would be drawn at this share of the person's size


class Posed(NamedTuple):
    figures: Figures
    walkers: Array
    bones: Array


class Shade(NamedTuple):
    """All that decides how much light reaches a person."""

    light: Sunlight
    scenery: Scenery
    shadow_map: shadows.ShadowMap
    to_shadow: Array


@kernel
def detail_for(pixels_tall: float) -> int:
    detail = 0
    for limit in DETAIL_LIMITS:
        detail += pixels_tall < limit
    return detail


@inlined
def _pixels_tall(stature: float, depth: float, view: drawing.View) -> float:
    return stature * view.focal / max(depth, 0.1)


@kernel
def cast_shadows(
    posed: Posed,
    view: drawing.View,
    light: Sunlight,
    shadow_map: shadows.ShadowMap,
    to_shadow: Array,
    samples: Array,
    picture: raster.Picture,
) -> None:
    figures, walkers, bones = posed
    casting = np.zeros(len(walkers), np.bool_)
    for person in range(len(walkers)):
        stature, pelvis = walkers[person]["stature"], drawing.joint_place(figures, bones, person, skeleton.PELVIS)
        reach = BODY_RADIUS * stature + (pelvis[2] + 0.5 * stature) / light.direction[2]
        is_above_ground = pelvis[2] > -BODY_RADIUS * stature  # people posed from outside may not be
        casting[person] = is_above_ground and raster.touches_view(view.projection, picture.ids.shape, pelvis, reach)
        if casting[person]:
            size = _pixels_tall(stature, drawing.depth_of(view, pelvis), view)
            mesh = drawing.mesh_of(figures, person, detail_for(SHADOW_DETAIL * size))
            points = drawing.skin(mesh, bones[person], walkers[person]["lift"])
            shadows.cast(shadow_map, points, mesh.faces, to_shadow, samples)
    shadows.shade_ground(shadow_map, light, picture.colour)
    for person in range(len(walkers)):
        if casting[person]:
            for joint, radius, strength in shadows.CONTACTS:
                place = drawing.joint_place(figures, bones, person, joint)
                shadows.darken_under(place, radius, strength, view.projection, picture.colour)


@kernel
def _sunshine(points: Array, depth: float, view: drawing.View, shade: Shade) -> Array:
    # Seen at a low angle, one pixel of the shadow map covers much ground, and so much height.
    ground_per_pixel = depth**2 / (view.focal * view.altitude)
    shares = shadows.sunshine(shade.shadow_map, points, shade.to_shadow, 0.05 + 1.2 * ground_per_pixel)
    if len(shade.scenery.things):
        in_sun = np.empty((3, len(shares)), f32)
        for i in range(len(shares)):
            point = points[0, i] + view.origin[0], points[1, i] + view.origin[1], float(points[2, i])
            store_in_sun(shade.scenery.sun_axes, point, in_sun, i)
        take_sun(shade.scenery, in_sun, shares)
    return shares


@inlined
def _note_head(bone: Array, view: drawing.View, head: Array) -> None:
    x, y, z = (
        raster.along_row(bone, 0, SKULL[0], SKULL[1], SKULL[2]),
        raster.along_row(bone, 1, SKULL[0], SKULL[1], SKULL[2]),
        raster.along_row(bone, 2, SKULL[0], SKULL[1], SKULL[2]),
    )
    head[2] = max(raster.along_row(view.projection, 2, x, y, z), raster.NEAR_PLANE)
    head[0] = raster.along_row(view.projection, 0, x, y, z) / head[2]
    head[1] = raster.along_row(view.projection, 1, x, y, z) / head[2]


@kernel
def draw_people(
    posed: Posed, view: drawing.View, shade: Shade, samples: Array, picture: raster.Picture, tallies: Array
) -> None:
    figures, walkers, bones = posed
    depths, in_view = np.empty(len(walkers)), np.zeros(len(walkers), np.bool_)
    for person in range(len(walkers)):
        radius, pelvis = (
            BODY_RADIUS * walkers[person]["stature"],
            drawing.joint_place(figures, bones, person, skeleton.PELVIS),
        )
        depths[person] = drawing.depth_of(view, pelvis)
        in_view[person] = pelvis[2] > -radius and raster.touches_view(
            view.projection, picture.ids.shape, pelvis, radius
        )

    for person in np.argsort(-depths):
        if in_view[person]:
            size = _pixels_tall(walkers[person]["stature"], depths[person], view)
            mesh = drawing.mesh_of(figures, person, detail_for(size))
            points = drawing.skin(mesh, bones[person], walkers[person]["lift"])
            lights = drawing.illuminate(points, mesh, _sunshine(points, depths[person], view, shade), shade.light, view)
            screen = raster.project(points, view.projection)
            compositing.draw(screen, mesh, lights, figures.palettes[person], person + 1, samples, picture, tallies)
            extents.count_outside(screen, mesh.faces, picture.ids.shape, samples, tallies[person + 1])
            _note_head(bones[person, skeleton.HEAD], view, tallies[person + 1]["head"])
    extents.find_heads(tallies, picture)
