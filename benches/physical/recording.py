"""Puts the workpiece, the plume and the drops in front of the camera, frame by frame."""

import math

import numpy as np
from numpy.typing import NDArray

from .camera import Camera, Sensor, through_lens
from .course import Moment, plan
from .drops import Drop, Spray
from .plume import Glow, Plume
from .radiance import Planck
from .scene import Scene
from .truth import POOL, SIGHTING, Truth
from .workpiece import Workpiece


def simulate(scene: Scene, seed: int) -> tuple[NDArray[np.uint8 | np.uint16], Truth]:
    """Frames x rows x columns, and their truth."""
    # Each has its own stream, so that a change to one leaves the others as they were.
    for_course, for_plate, for_plume, for_drops, for_sensor = np.random.default_rng(seed).spawn(5)
    camera, planck, course = scene.camera, Planck(scene.camera.band_um), plan(scene, for_course)
    span = range(course.moments[0].frame, course.moments[-1].frame + 1)
    workpiece = Workpiece(scene, course, planck, for_plate)
    plume = Plume(scene.process, span, planck, for_plume)
    spray = Spray(scene.spatter, camera, for_drops)
    sensor = Sensor(camera, for_sensor)

    frames = np.empty((span.stop, camera.height, camera.width), np.uint8 if camera.bits <= 8 else np.uint16)
    pools, sightings = [], []
    for moment in course.moments:
        workpiece.advance(moment)
        spray.advance(moment)
        if moment.frame < 0:
            continue
        view, radiance = workpiece.view(moment), workpiece.radiance(moment)
        glow = plume.glow(moment, view)
        if glow is not None:
            radiance[glow.box.slices_in(view)] += glow.radiance
        picture = through_lens(camera, radiance, moment.view[0] % 1, moment.view[1] % 1)
        picture *= moment.brightness
        for drop in spray.flying:
            patches = drop.draw(picture, moment, camera, planck)
            contrast = 0 if patches is None else sensor.contrast(*patches)
            speed, clear = math.hypot(*drop.velocity(moment)), is_clear(drop, moment, glow, camera)
            sightings.append((drop.number, moment.frame, *drop.place(moment), drop.diameter, speed, contrast, clear))
        frames[moment.frame] = sensor.read(picture)
        pools.append(pool_row(moment))
    return frames, Truth(np.array(pools, POOL), np.array(sightings, SIGHTING))


def is_clear(drop: Drop, moment: Moment, glow: Glow | None, camera: Camera) -> bool:
    x, y = drop.place(moment)
    in_picture = 0 <= x <= camera.width - 1 and 0 <= y <= camera.height - 1
    on_pool = moment.pool is not None and moment.pool.touches(drop.x, drop.y, drop.diameter / 2)
    in_plume = glow is not None and glow.in_core(drop.x, drop.y)
    return in_picture and not on_pool and not in_plume


def pool_row(moment: Moment) -> tuple[float, ...]:
    pool, lit, (view_x, view_y) = moment.pool, moment.weld >= 0, moment.view
    if pool is None:
        return lit, moment.weld, math.nan, math.nan, 0, 0, 0, math.nan, math.nan
    x, y = pool.centre
    return (
        lit,
        moment.weld,
        x - view_x,
        y - view_y,
        pool.length,
        pool.width,
        pool.area,
        pool.x - view_x,
        pool.y - view_y,
    )
