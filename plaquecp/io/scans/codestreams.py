"""The JPEG, JPEG-LS and JPEG 2000 frames inside DICOM files.

One decoder is fixed for each, so the pixels do not depend on which pydicom plugins are installed.
"""

import struct

import imagecodecs
import numpy as np
from pydicom import uid

from plaquecp.errors import InputError
from plaquecp.io.decoding import DAMAGED

SYNTAXES = (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes, *uid.JPEG2000TransferSyntaxes)

_END = b"\xff\xd9"
_JPEG_2000_SIZE = b"\xff\x4f\xff\x51"
_JPEG_FRAMES = (0xC0, 0xC1, 0xC2, 0xC3)
_JPEG_LS_FRAME = 0xF7


def decode(data: bytes, width: int, height: int) -> np.ndarray:
    """The stored components of a frame, which must be whole and of the size that its file says."""
    if _END not in data.rstrip(b"\0\xff")[-16:]:  # libjpeg would make up the rest.
        raise InputError(DAMAGED)
    if not data.startswith(b"\xff\xd8"):
        size = struct.unpack_from(">IIII", data, data.index(_JPEG_2000_SIZE) + 8)
        if (size[0] - size[2], size[1] - size[3]) != (width, height):
            raise InputError(DAMAGED)
        return imagecodecs.jpeg2k_decode(data)
    at = 2
    while data[at + 1] not in (*_JPEG_FRAMES, _JPEG_LS_FRAME):
        at += 1 if data[at + 1] == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4])
    rows, columns, components = struct.unpack_from(">HHB", data, at + 5)
    if (columns, rows) != (width, height):
        raise InputError(DAMAGED)
    if data[at + 1] == _JPEG_LS_FRAME:
        return imagecodecs.jpegls_decode(data)
    space = "RGB" if components == 3 else None  # The same space in and out converts nothing.
    return imagecodecs.jpeg8_decode(data, colorspace=space, outcolorspace=space)
