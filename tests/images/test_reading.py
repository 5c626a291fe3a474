import io
import os
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
from conftest import PROGRAM, limited, posix, records, run, save
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from skimage.io import imsave

import eigenfaces as ef
from eigenfaces.detection.detector import Detector
from eigenfaces.images.folders import expand
from eigenfaces.images.read import read_photo

Turn = Image.Transpose
STORED_AS = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}


@pytest.fixture
def photo(astronaut):
    return Image.fromarray(astronaut[:256, 100:340])


def error_of(source, clean):
    return np.abs(read_photo(source).pixels - np.asarray(clean.convert("L"), float)).mean()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("ending", ["jpg", "webp", "tif", "png"])
def test_every_orientation(photo, orientation, ending):
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = photo.transpose(STORED_AS[orientation]) if orientation > 1 else photo
    stored.save(f"a.{ending}", exif=exif)
    assert error_of(f"a.{ending}", photo) < 4
    assert read_photo(f"a.{ending}", lambda *_: 2).shape == (256, 240)


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        *[("RGB", kind) for kind in ("AVIF", "HEIF", "BMP", "PPM", "GIF", "JPEG2000")],
        *[("CMYK", "JPEG"), ("CMYK", "TIFF"), ("LAB", "TIFF"), ("P", "PNG"), ("LA", "PNG")],
    ],
)
@pytest.mark.parametrize("name", ["wrong.png", "subject01.sad", "bare", "Zoë, Дмитрий 李.JPG"])
def test_any_format_under_any_name(photo, mode, kind, name):
    if kind == "HEIF":
        pillow_heif.from_pillow(photo).save(name)
    else:
        photo.convert(mode, palette=Image.Palette.ADAPTIVE).save(name, kind)
    assert error_of(name, photo) < 5
    assert [Path(file).name for file in expand(".")] == [name]


@pytest.mark.parametrize(
    ("kind", "scale", "ending"),
    [("u2", 257, "png"), ("u2", 256, "tif"), ("u2", 16, "png"), ("u2", 4, "tif"), ("u2", 1, "png")]
    + [("f4", scale, "tif") for scale in (1 / 255, 1, 257)],
)
def test_deep_and_float_files(photo, kind, scale, ending):
    grey = np.asarray(photo.convert("L"))
    assert error_of(save((grey * float(scale)).astype(kind), f"a.{ending}"), photo) == 0


@pytest.mark.parametrize("scale", [1, 4, 16, 257])
@pytest.mark.parametrize("ending", ["png", "tif", "ppm"])
def test_deep_color_files(photo, scale, ending):
    cv2.imwrite(f"a.{ending}", np.asarray(photo)[..., ::-1].astype("u2") * scale)
    assert error_of(f"a.{ending}", photo) == 0


@pytest.mark.parametrize(("kind", "scale"), [("f4", 1 / 255), ("f8", 1 / 255), ("u4", 2**24)])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_tiff_files_of_other_number_types(photo, kind, scale, mode):
    if kind == "u4" and cv2.__version__ < "5":
        pytest.skip("OpenCV 4 refuses unsigned 32-bit TIFF")
    imsave("a.tif", (np.asarray(photo.convert(mode), float) * scale).astype(kind))
    assert error_of("a.tif", photo) == 0


@pytest.mark.parametrize("scale", [1, 16, 257])
def test_ascii_pgm(photo, scale):
    values = np.asarray(photo.convert("L"), int).ravel() * scale
    Path("a.pgm").write_text(f"P2\n# note\n240 256\n{255 * scale}\n{' '.join(map(str, values))}\n")
    assert error_of("a.pgm", photo) == 0


def test_what_is_transparent_is_white(photo):
    pixels = np.dstack([np.asarray(photo), np.full((256, 240), 255, np.uint8)])
    pixels[:20] = 0
    photo.paste("white", (0, 0, 240, 20))
    assert error_of(save(pixels, "a.png"), photo) == error_of(pixels, photo) == 0


def test_arrays_follow_one_convention(photo):
    rgb, grey = np.asarray(photo), np.asarray(photo.convert("L"))
    forms = [rgb, rgb / 255, np.asfortranarray(rgb), grey[..., None], grey.astype(int), grey * 1.0]
    assert [error_of(form, photo) for form in (*forms, grey / np.float32(255), photo)] == [0] * 8
    assert error_of(np.dstack([rgb * 1.0, np.ones(grey.shape)]), photo) == 0
    assert error_of(np.where(grey == 255, 2.5, grey / 255), photo) == 0
    for bad in (grey[0], grey[:0], rgb[..., :2], grey * np.nan, grey.astype(str), b"bytes", None):
        with pytest.raises(ef.ImageError):
            read_photo(bad)


def test_the_sample_files_of_other_projects(data):
    for file in expand(data / "formats"):
        if Path(file).parent.name != "pngsuite" or not Path(file).name.startswith("x"):
            assert read_photo(file).pixels.dtype == np.uint8
    for pattern, reference in (("Landscape_*.jpg", "Landscape_1.jpg"), ("hopper*", "hopper.png")):
        clean = Image.open(next((data / "formats").glob(f"*/{reference}"))).convert("L")
        files = [f for f in (data / "formats").glob(f"*/{pattern}") if "16bit" not in f.name]
        assert len(files) > 8
        assert max(error_of(file, clean) for file in files) < 9


def test_folders_are_searched_in_order_and_clutter_is_passed_over(orl):
    for name in ("f/10.PNG", "f/2.png", "f/deep/er/1.jpg", "f/.hidden/1.png", "f/__MACOSX/1.png"):
        save(orl[0, 0], name)
    for name in (".DS_Store", "._x.jpg", "Thumbs.db", "README", "notes.txt", "desktop.ini"):
        Path("f", name).write_bytes(b"P1 is what this text begins with")
    assert [Path(file).name for file in expand("f")] == ["2.png", "10.PNG", "1.jpg"]


@posix
def test_bad_input_is_named_and_the_rest_is_done(gallery, orl):
    whole = Path(save(orl[1, 5], "f/good.jpg")).read_bytes()
    Path("f/cut.jpg").write_bytes(whole[: len(whole) // 2])
    Path("f/empty.png").touch()
    Path("f/text.jpg").write_text("hello")
    Path("f/loop.jpg").symlink_to("loop.jpg")
    Path("f/up").symlink_to(".")
    os.mkfifo("f/pipe.jpg")
    Path("nothing").mkdir()
    found = records("identify", "f", "missing.jpg", "nothing", status=1)
    errors = {Path(record["file"]).name: record["error"] for record in found}
    assert errors.pop("good.jpg") is None
    reasons = {"cut.jpg": "cut short", "empty.png": "is empty", "text.jpg": "not an image"}
    reasons |= {"loop.jpg": "symbolic links", "up": "link loop", "pipe.jpg": "not a file"}
    reasons |= {"missing.jpg": "no such file", "nothing": "no images"}
    assert errors.keys() == reasons.keys()
    assert all(name in errors[name] and reasons[name] in errors[name] for name in reasons)
    assert "1 face of s2 in gallery.db; 6 failed" in run("enroll", "s2", "f", status=1).stderr


@given(st.sampled_from(["JPEG", "PNG", "GIF", "TIFF", "WEBP", "PPM", "BMP"]), st.integers(0, 10**6))
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, orl, kind, seed):
    rng = np.random.default_rng(seed)
    Image.fromarray(orl[0, 0]).save(file := io.BytesIO(), kind)
    content = np.frombuffer(file.getvalue(), np.uint8).copy()
    content[rng.integers(120, size=3)] = rng.integers(256, size=3)
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(content[: rng.integers(1, 2 * len(content))].tobytes())
    try:
        outcome = read_photo(path).pixels.ndim == 2
    except ef.ImageError as error:
        outcome = str(path) in str(error)
    assert outcome


def capped(gigabytes):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return limited(DATA=int(gigabytes * 2**30)) | {"timeout": 120, "env": environment}


@posix
@pytest.mark.parametrize("side", [17_000, 60_000])
def test_too_many_pixels_are_refused_unread(gallery, side):
    content = bytearray(Path(save(np.zeros((8, 8), np.uint8), "bomb.png")).read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    Path("bomb.png").write_bytes(content)
    assert "260 megapixels" in run("identify", "bomb.png", status=1, **capped(0.7)).stderr


@posix
def test_a_200_megapixel_photo_is_recognized_in_little_memory(gallery, orl):
    photo = Image.new("L", (16320, 12240), 45)
    photo.paste(Image.fromarray(orl[1, 5]).resize((3680, 4480)), (6000, 3000))
    photo.save("phone.jpg")
    (record,) = records("identify", "phone.jpg", **capped(0.7))
    assert record["name"] == "s2"
    assert 6000 < record["box"][0] + record["box"][2] / 2 < 9680


@pytest.mark.parametrize("ending", ["jpg", "png", "tif", "bmp", "gif", "pgm", "jp2"])
def test_pillows_own_pixel_limit_does_not_apply(photo, ending, monkeypatch):
    photo.convert("L").save(f"a.{ending}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert error_of(f"a.{ending}", photo) < 4


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_an_image_that_exhausts_the_memory_ends_no_batch(gallery, orl):
    good, options = save(orl[1, 5], "good.png"), {"status": 1, **capped(0.4)}
    Image.new("L", (15_000, 15_000)).save("huge.png", compress_level=1)
    found = records("identify", good, "huge.png", good, "--min-face", 80, **options)
    assert [record["name"] for record in found] == ["s2", None, "s2"]
    assert "huge.png: too large for the memory" in found[1]["error"]
    found = records("enroll", "s2", "huge.png", good, "--min-face", 80, **options)
    assert [record["status"] for record in found] == ["error", "added"]


def test_an_image_that_exhausts_the_memory_in_the_search_ends_no_batch(gallery, orl, monkeypatch):
    find = Detector.find

    def greedy(self, image, *arguments):
        return find(self, image, *arguments) if len(image) < 200 else np.empty(2**60, np.uint8)

    monkeypatch.setattr(Detector, "find", greedy)
    images = [orl[1, 5], np.tile(orl[1, 5], (3, 3)), orl[1, 6]]
    found = [each[0] for each in gallery.recognizer().identify_many(images)]
    assert [match.name for match in found] == ["s2", None, "s2"]
    assert "too large for the memory" in found[1].error


@pytest.mark.parametrize("ending", ["jpg", "png", "webp"])
@pytest.mark.parametrize(
    "entry",
    [
        struct.pack("<HHI4s", 282, 2, 3, b"72"),
        struct.pack("<HHI4s", 282, 2, 2, b"7"),
        struct.pack("<HHI4s", 282, 7, 1, b"7"),
        struct.pack("<HHI4s", 305, 11, 1, b"\0\0\x80?"),
        struct.pack("<HHI4s", 0x8769, 2, 3, b"no"),
        struct.pack("<HHII", 0x8769, 4, 1, 2**31),
    ],
    ids=bytes.hex,
)
def test_a_mistyped_exif_tag_costs_neither_the_photo_nor_its_orientation(photo, ending, entry):
    turned, unit = struct.pack("<HHII", 274, 3, 1, 6), struct.pack("<HHII", 296, 3, 1, 2)
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 3) + turned + entry + unit + bytes(4)
    photo.transpose(STORED_AS[6]).save(f"a.{ending}", exif=exif)
    assert error_of(f"a.{ending}", photo) < 4


@pytest.mark.parametrize("zoom", [2, 4])
def test_a_heic_thumbnail_does_not_stand_in_for_the_photo(photo, zoom):
    pillow_heif.from_pillow(photo).save("a.heic", thumbnails=[176])
    assert read_photo("a.heic", lambda *_: zoom).pixels.shape == (256 // zoom, 240 // zoom)


def test_a_missing_libgl_says_how_to_get_it():
    Path("cv2.py").write_text("raise ImportError('libGL.so.1: cannot open shared object file')")
    path = os.pathsep.join([".", os.environ.get("PYTHONPATH", "")])
    done = run("verify", "a.jpg", "b.jpg", status=1, env=os.environ | {"PYTHONPATH": path})
    assert "apt install libgl1" in done.stderr


@pytest.mark.parametrize("form", ["table", "jsonl", "csv"])
def test_a_closed_pipe_is_quiet(gallery, orl, form):
    command = [*PROGRAM, "identify", save(orl[0, 0], "a.png"), "--format", form]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
