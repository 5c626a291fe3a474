"""Whether a video file is whole.

The count of frames in its header cannot tell: that includes frames which an edit list hides, and
follows the sound where the sound is longer. The sizes in bytes that a container states are exact.
"""

import os
import struct
from pathlib import Path
from typing import BinaryIO

_BLANK = 4096
"""A file that ends in this many zeros had its room reserved by a download that never finished."""
_ASF_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_BOXES = (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"skip")


def is_cut_short(path: Path) -> bool:
    """Whether an MP4, QuickTime, Matroska, WebM, AVI, ASF or FLV file is shorter than it states."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        return _stated_size(file, size) > size


def ends_blank(path: Path) -> bool:
    """Whether a file's last bytes were never written."""
    with path.open("rb") as file:
        return _read(file, max(path.stat().st_size - _BLANK, 0), _BLANK) == bytes(_BLANK)


def _stated_size(file: BinaryIO, size: int) -> int:
    """The bytes that the container lays claim to, or zero if it does not say."""
    head, end = _read(file, 0, 4096), 0
    if head[4:8] in _BOXES:
        while end + 8 <= size:
            length, kind, long_length = struct.unpack(">I4sQ", _read(file, end, 16))
            length = long_length if length == 1 else length
            if length < 8 or (end + length > size and kind not in _BOXES):  # a maker's trailer
                break
            end += length
    elif head.startswith(b"\x1a\x45\xdf\xa3") and (at := head.find(b"\x18\x53\x80\x67") + 4) > 4:
        field = _read(file, at, 8)  # the size of the segment; its leading zeros give its width
        width = 9 - field[0].bit_length()
        unknown = (1 << 7 * width) - 1
        length = int.from_bytes(field[:width]) & unknown
        end = 0 if length == unknown else at + width + length
    elif head.startswith(b"RIFF"):
        while end < size and (chunk := _read(file, end, 8)).startswith(b"RIFF"):
            if (length := int.from_bytes(chunk[4:], "little")) == 0xFFFFFFFF:  # unknown
                break
            end += 8 + length
    elif head.startswith(b"FLV"):
        end = 13
        while end < size and (tag := _read(file, end, 4))[0] in (8, 9, 18):  # sound, video, data
            end += 15 + int.from_bytes(tag[1:])
    elif head.startswith(b"\x30\x26\xb2\x75") and (at := head.find(_ASF_PROPERTIES)) > 0:
        end = int.from_bytes(head[at + 40 : at + 48], "little")
    return end


def _read(file: BinaryIO, offset: int, count: int) -> bytes:
    file.seek(offset)
    return file.read(count).ljust(count, b"\0")
