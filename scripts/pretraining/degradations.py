"""Changes to a photo that leave the person the same: blur, glasses, shadow, a turned head.

The face space is trained to ignore them, and its threshold is calibrated on them. Each takes an
aligned face and a random generator and returns a new crop. Lengths are in eye distances, and
places are complex numbers ``x + iy`` from the center of the face. The ranges run from a change
that is hard to see to one that leaves the face just detectable.
"""

import cmath
from collections.abc import Callable

import cv2
import numpy as np

from eigenfaces.arrays import Floats, Pixels, Points, to_pixels
from eigenfaces.detection.detector import shipped_detector
from eigenfaces.normalization.face import CROP, Face

Degradation = Callable[[Face, np.random.Generator], Pixels]

_EYE_DISTANCE = abs(CROP.transform.axis)
_ROWS, _COLUMNS = np.indices((CROP.height, CROP.width), np.float32)
_PLACES = CROP.transform.to_face(_COLUMNS + 1j * _ROWS).astype(np.complex64)
_X, _Y = _PLACES.real.copy(), _PLACES.imag.copy()
_DEPTH = cv2.GaussianBlur(
    1.1 * np.sqrt(np.maximum(1 - (_X / 1.2) ** 2 - ((_Y + 0.2) / 2.2) ** 2, 0)), (0, 0), 4
) + 0.35 * np.exp(-((_X / 0.22) ** 2) - (_Y / np.where(_Y < 0, 0.45, 0.2)) ** 2).astype(np.float32)
"""How far each pixel of a generic head stands out: an ellipsoid with a nose."""


def defocus(face: Face, rng: np.random.Generator) -> Pixels:
    """Blur equally in all directions."""
    return cv2.GaussianBlur(face.crop, (0, 0), rng.uniform(0.02, 0.09) * _EYE_DISTANCE)


def shake(face: Face, rng: np.random.Generator) -> Pixels:
    """Blur along a line, most often a level or an upright one."""
    angle = rng.choice((0, 0, np.pi / 2, rng.uniform(0, np.pi))) + rng.normal(0, 0.08)
    reach = cmath.rect(rng.uniform(0.05, 0.22) * _EYE_DISTANCE, angle)
    radius = int(abs(reach)) + 1
    path = np.linspace(-reach, reach, 64)
    edges = np.arange(-radius - 0.5, radius + 1)
    kernel = np.histogram2d(path.imag, path.real, (edges, edges))[0] / len(path)
    return cv2.filter2D(face.crop, -1, kernel)


def shrink(face: Face, rng: np.random.Generator) -> Pixels:
    """Lose resolution, as a distant face does, and enlarge again."""
    scale = rng.uniform(8, 22) / _EYE_DISTANCE
    small = cv2.resize(face.crop, None, None, scale, scale, cv2.INTER_AREA)
    smoothing = int(rng.choice((cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_NEAREST_EXACT)))
    return cv2.resize(small, (CROP.width, CROP.height), interpolation=smoothing)


def compress(face: Face, rng: np.random.Generator) -> Pixels:
    """Save as a poor JPEG, at a random size so that its blocks fall anywhere."""
    side = int(rng.uniform(0.5, 1.4) * CROP.width)
    resized = cv2.resize(face.crop, (side, side), interpolation=cv2.INTER_AREA)
    data = cv2.imencode(".jpg", resized, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(5, 30))))[1]
    decoded = np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))
    return cv2.resize(decoded, (CROP.width, CROP.height), interpolation=cv2.INTER_LINEAR)


def underexpose(face: Face, rng: np.random.Generator) -> Pixels:
    """Darken, and add the sensor's noise, whose grain differs from photo to photo."""
    gain = np.exp(rng.uniform(-2.5, 0))
    grain = np.random.default_rng(int(face.crop.sum())).standard_normal(_X.shape, np.float32)
    noise = grain * rng.uniform(1, 16) * gain
    return to_pixels(face.crop * np.float32(gain) + noise)


def overexpose(face: Face, rng: np.random.Generator) -> Pixels:
    """Brighten until the highlights clip."""
    skin = max(float(np.median(face.crop[np.abs(_PLACES) < 0.8])), 1)
    return to_pixels(face.crop * np.float32(rng.uniform(190, 300) / skin))


def side_light(face: Face, rng: np.random.Generator) -> Pixels:
    """Shade the generic head from one lamp (Lambert's law), over some ambient light."""
    down, across = np.gradient(_DEPTH * np.float32(_EYE_DISTANCE))
    lamp = cmath.rect(rng.uniform(0.5, 3), rng.uniform(0, 2 * np.pi))
    facing = (1 - lamp.real * across - lamp.imag * down) / np.sqrt(1 + across**2 + down**2)
    light = np.maximum(facing, 0) / np.hypot(1, abs(lamp)) + rng.uniform(0.05, 0.4)
    return to_pixels(face.crop * light)


def shadow(face: Face, rng: np.random.Generator) -> Pixels:
    """Cast a shadow with a straight edge, hard or soft, and change the tone curve."""
    toward = cmath.rect(np.exp(rng.uniform(0, 3)), rng.normal(0, 0.8)) * rng.choice((-1, 1))
    side = np.tanh(((_PLACES - complex(*rng.normal(0, 0.3, 2))) * complex(toward)).real)
    depth = rng.uniform(0.15, 0.45)
    level = (face.crop / np.float32(255)) ** rng.uniform(0.6, 1.7)
    return to_pixels(255 * level * (1 - depth + depth * side))


def turn(face: Face, rng: np.random.Generator) -> Pixels:
    """Turn or nod the generic head by up to about 25°: what stands out moves farthest."""
    yaw, pitch = rng.uniform(-0.4, 0.4), rng.uniform(-0.3, 0.3)
    shift = (_DEPTH - 1) * _EYE_DISTANCE
    stretch = (_ROWS - CROP.transform.center.imag) * rng.uniform(-0.08, 0.08)
    return cv2.remap(
        face.crop,
        (_COLUMNS - yaw * shift).astype(np.float32),
        (_ROWS - pitch * shift + stretch).astype(np.float32),
        cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )


def crop_tightly(face: Face, rng: np.random.Generator) -> Pixels:
    """Cut off the surroundings, and repeat the edge as alignment would."""
    left, top, right, bottom = rng.uniform((0.9, 1.1, 0.9, 1.0), (1.5, 2.1, 1.5, 1.6))
    columns = np.clip(_X[0], -left, right) * _EYE_DISTANCE + CROP.transform.center.real
    rows = np.clip(_Y[:, 0], -top, bottom) * _EYE_DISTANCE + CROP.transform.center.imag
    cut: Pixels = face.crop[np.ix_(rows.round().astype(int), columns.round().astype(int))]
    return cut


def glasses(face: Face, rng: np.random.Generator) -> Pixels:
    """Draw spectacles: a thin or thick frame, and lenses that may glint."""
    lenses, frame = _spectacles(face, rng, thickness=np.exp(rng.uniform(-4.6, -3)))
    spot = complex(rng.uniform(0.3, 0.7), rng.uniform(-0.75, -0.35))
    glint = np.exp(-(np.abs(np.abs(_X) + 1j * _Y - spot) ** 2) / rng.uniform(0.002, 0.04))
    seen = _paint(face.crop, lenses * rng.uniform(0, 0.25), rng.uniform(0, 200))
    seen = _paint(seen, lenses * glint * max(rng.uniform(-1, 1), 0), 255)
    if rng.random() < 0.4:  # metal: a bright line beside the dark one
        seen = _paint(seen, np.roll(frame, -1, axis=0) * rng.uniform(0.3, 1), 255)
    return _paint(seen, frame * rng.uniform(0.4, 1), 200 * rng.random() ** 3)


def sunglasses(face: Face, rng: np.random.Generator) -> Pixels:
    """Draw dark lenses, tinted or opaque, in a frame."""
    lenses, frame = _spectacles(face, rng, thickness=rng.uniform(0.01, 0.05))
    shade = rng.uniform(0, 45)
    seen = _paint(face.crop, lenses * min(rng.uniform(0.7, 1.4), 1), shade)
    return _paint(seen, frame, shade if rng.random() < 0.7 else rng.uniform(0, 200))


def mask(face: Face, rng: np.random.Generator) -> Pixels:
    """Cover the mouth and chin, and often the nose, with cloth."""
    top = rng.uniform(-0.3, 0.3) + rng.uniform(0, 0.3) * np.abs(_X)
    outline = _superellipse(0.3j, rng.uniform(0.8, 1.15), rng.uniform(0.8, 1.2), rng.uniform(2, 5))
    pleats = rng.uniform(0, 0.08) * np.sin(rng.uniform(15, 35) * _Y)
    cloth = rng.uniform(10, 245) * (1 + pleats - rng.uniform(0, 0.3) * _X**2)
    return _paint(face.crop, _inside(np.maximum(outline, top - _Y)), cloth)


def hat(face: Face, rng: np.random.Generator) -> Pixels:
    """Cover the hair and forehead, and shade what is under the brim."""
    brim = rng.uniform(-1.3, -0.75) + rng.uniform(-0.05, 0.2) * _X**2
    crown = _superellipse(-1j, rng.uniform(1.15, 1.6), rng.uniform(1, 1.5), rng.uniform(2, 4))
    shade = rng.uniform(0, 0.6) * np.exp(-3 * np.abs(_Y - brim)) * _inside(crown)
    cloth = _inside(np.maximum(crown, _Y - brim))
    return _paint(_paint(face.crop, shade, 0), cloth, 255 * rng.random() ** 2)


def occlude(face: Face, rng: np.random.Generator) -> Pixels:
    """Hide a part of the face behind something plain: a hand, a cup, a censor's bar."""
    center = complex(rng.uniform(-0.7, 0.7), rng.uniform(-0.7, 0.8))
    outline = _superellipse(center, rng.uniform(0.25, 1), rng.uniform(0.2, 0.5), rng.uniform(2, 8))
    return _paint(face.crop, _inside(outline), rng.uniform(0, 255))


DEGRADATIONS: tuple[Degradation, ...] = (
    *(defocus, shake, shrink, compress, underexpose, overexpose, side_light, shadow),
    *(turn, crop_tightly, glasses, sunglasses, mask, hat, occlude),
)


def degrade(face: Face, degradation: Degradation, seed: int) -> Face:
    """Spoil a face and align it again. Faces with the same seed are spoiled alike."""
    crop = degradation(face, np.random.default_rng(seed))
    return Face.cut(crop, shipped_detector().examine(crop, CROP.transform))


def _spectacles(face: Face, rng: np.random.Generator, thickness: float) -> tuple[Floats, Floats]:
    """How much of each pixel the lenses cover, and how much the rims, bridge and arms do."""
    assert face.landmarks is not None
    width, height = rng.uniform(0.35, 0.5), rng.uniform(0.19, 0.42)
    offset = rng.uniform(0, 0.08) * np.array([-1, 1]) + 1j * rng.uniform(0, 0.45) * height
    eyes: Points = CROP.transform.to_face(face.landmarks[:2]) + offset + rng.normal(0, 0.03)
    power = rng.choice((2, rng.uniform(2, 5)))
    rims = np.minimum(*(_superellipse(complex(eye), width, height, power) for eye in eyes))
    level = eyes.imag.mean() - rng.uniform(0, 0.9) * height
    bar = np.maximum(np.maximum(np.abs(_Y - level) - thickness, -rims), np.abs(_X) - 1.1)
    return _inside(rims), _inside(np.minimum(np.abs(rims) - thickness, bar))


def _superellipse(center: complex, width: float, height: float, power: float) -> Floats:
    """About the signed distance to ``|x / width|ᵖ + |y / height|ᵖ = 1``, negative inside."""
    across, down = np.abs(_X[:1] - center.real) / width, np.abs(_Y[:, :1] - center.imag) / height
    radius = (across ** float(power) + down ** float(power)) ** (1 / float(power))
    distance: Floats = (radius - 1) * min(width, height)
    return distance


def _inside(distance: Floats) -> Floats:
    """The share of each pixel that lies where a signed distance is negative."""
    return np.clip(0.5 - distance * _EYE_DISTANCE, 0, 1)


def _paint(crop: Pixels, opacity: Floats, level: Floats | float) -> Pixels:
    return to_pixels(crop + opacity * (level - crop.astype(np.float32)))
