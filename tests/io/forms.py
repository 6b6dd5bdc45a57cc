"""One picture or outline, saved in each form by the library that users would save it with."""

import json
from functools import partial

import imagecodecs
import nibabel
import nrrd
import numpy as np
import pydicom
import roifile
import tifffile
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate

from plaquecp.io.outlines.reading import read_outlines
from plaquecp.scan import Scan

SIZE = 48, 64
BLANK = Scan(np.zeros(SIZE, np.uint8), name="x.png")
CORNERS = [[10, 5], [40, 5], [40, 15], [20, 15], [20, 30], [10, 30]]


def ell():
    """The pixels inside CORNERS."""
    mask = np.zeros(SIZE, bool)
    mask[5:15, 10:40] = mask[15:30, 10:20] = True
    return mask


def square(left, top, side=10):
    return [[left, top], [left + side, top], [left + side, top + side], [left, top + side]]


def speckle(size=SIZE):
    return np.random.default_rng(0).rayleigh(50, size).clip(0, 255).astype(np.uint8)


def rgb(gray):
    return np.dstack([gray] * 3)


def spread(region, size=SIZE):
    return region.within((slice(0, size[0]), slice(0, size[1])))


def only_plaque(*paths, scan=BLANK):
    (region,) = read_outlines(paths, scan).plaques.values()
    return spread(region, scan.shape)


def picture(path, pixels, format="PNG", mode=None, orientation=None, **options):
    image = Image.fromarray(pixels)
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"][274] = orientation
    (image.convert(mode) if mode else image).save(path, format, **options)
    return path


def palette(path, indices, colors, **options):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(np.ravel(colors).tolist())
    image.save(path, "PNG", **options)
    return path


def dicom(path, frames, kind="MONOCHROME2", syntax=uid.ExplicitVRLittleEndian, encode=None, **tags):
    frames = np.array(frames)
    data = pydicom.Dataset()
    data.SOPClassUID, data.SOPInstanceUID = uid.UltrasoundImageStorage, "1.2.3"
    data.PatientName = "Secret^Name"
    data.set_pixel_data(
        frames if len(frames) > 1 else frames[0],
        kind,
        frames.itemsize * 8,
        generate_instance_uid=False,
    )
    if syntax == uid.RLELossless:
        data.compress(syntax, encoding_plugin="pydicom", generate_instance_uid=False)
    if encode:
        data.PixelData = encapsulate([bytes(encode(frame)) for frame in frames])
        data["PixelData"].VR = "OB"
    data.file_meta.TransferSyntaxUID = syntax
    data.update(tags)
    data.save_as(path, enforce_file_format=True)
    return path


def bare_dicom(path, gray):
    data = pydicom.dcmread(dicom(path, [gray], syntax=uid.ImplicitVRLittleEndian))
    data.preamble, data.file_meta = None, pydicom.dataset.FileMetaDataset()
    data.save_as(path, implicit_vr=True, little_endian=True)


def palette_dicom(path, gray):
    table = (np.arange(255, -1, -1) * 256).astype("<u2").tobytes()
    tags = {}
    for color in ("Red", "Green", "Blue"):
        tags[f"{color}PaletteColorLookupTableDescriptor"] = [256, 0, 16]
        tags[f"{color}PaletteColorLookupTableData"] = table
    dicom(path, [255 - gray], "PALETTE COLOR", **tags)


def ybr(gray):
    return np.dstack([gray, np.full_like(gray, 128), np.full_like(gray, 128)])


def deep(gray, factor=257):
    return gray.astype(np.uint16) * factor


lossless_jpeg = partial(imagecodecs.jpeg8_encode, lossless=True)
jpeg_2000 = partial(imagecodecs.jpeg2k_encode, codecformat="j2k", reversible=True)

SCANS = {
    "png": picture,
    "png rgb": partial(picture, mode="RGB"),
    "png rgba": partial(picture, mode="RGBA"),
    "png gray and alpha": partial(picture, mode="LA"),
    "png palette": lambda p, g: palette(p, 255 - g, rgb(np.arange(255, -1, -1))),
    "png 16": lambda p, g: picture(p, deep(g)),
    "png 16 rgb": lambda p, g: p.write_bytes(imagecodecs.png_encode(rgb(deep(g)))),
    "png turned": lambda p, g: picture(p, np.rot90(g), orientation=6),
    "bmp": partial(picture, format="BMP"),
    "bmp rgb": partial(picture, format="BMP", mode="RGB"),
    "tiff": tifffile.imwrite,
    "tiff lzw": partial(picture, format="TIFF", mode="RGB", compression="tiff_lzw"),
    "tiff packbits": partial(picture, format="TIFF", compression="packbits"),
    "tiff cmyk": partial(picture, format="TIFF", mode="CMYK"),
    "tiff palette": partial(picture, format="TIFF", mode="P"),
    "tiff white is zero": lambda p, g: tifffile.imwrite(p, ~g, photometric="miniswhite"),
    "tiff 16 big-endian": lambda p, g: tifffile.imwrite(p, deep(g, 256), byteorder=">"),
    "tiff 16 planar": lambda p, g: tifffile.imwrite(
        p, np.stack([deep(g)] * 3), photometric="rgb", planarconfig="separate", compression="lzw"
    ),
    "tiff float tiles": lambda p, g: tifffile.imwrite(
        p, g / 255, tile=(32, 32), compression="zlib"
    ),
    "dicom": lambda p, g: dicom(p, [g]),
    "dicom bare": bare_dicom,
    "dicom deflated": lambda p, g: dicom(p, [g], syntax=uid.DeflatedExplicitVRLittleEndian),
    "dicom inverted": lambda p, g: dicom(p, [~g], "MONOCHROME1"),
    "dicom 12": lambda p, g: dicom(p, [deep(g, 16)], BitsStored=12, HighBit=11),
    "dicom rgb": lambda p, g: dicom(p, [rgb(g)], "RGB"),
    "dicom ybr": lambda p, g: dicom(p, [ybr(g)], "YBR_FULL"),
    "dicom ybr called rgb": lambda p, g: dicom(p, [ybr(g)], "RGB"),
    "dicom rgb called ybr": lambda p, g: dicom(p, [rgb(g)], "YBR_FULL"),
    "dicom palette": palette_dicom,
    "dicom rle": lambda p, g: dicom(p, [g], syntax=uid.RLELossless),
    "dicom jpeg": lambda p, g: dicom(p, [rgb(g)], "RGB", uid.JPEGLosslessSV1, lossless_jpeg),
    "dicom jpeg-ls": lambda p, g: dicom(
        p, [g], syntax=uid.JPEGLSLossless, encode=imagecodecs.jpegls_encode
    ),
    "dicom jpeg 2000": lambda p, g: dicom(p, [g], syntax=uid.JPEG2000Lossless, encode=jpeg_2000),
}
"""Forms that keep every level: each takes a path and 8-bit gray pixels."""

LOSSY_SCANS = {
    "jpeg": partial(picture, format="JPEG", quality=95),
    "tiff jpeg": lambda p, g: tifffile.imwrite(
        p, rgb(g), compression="jpeg", compressionargs={"level": 95}
    ),
    "dicom baseline": lambda p, g: dicom(
        p, [rgb(g)], "YBR_FULL", uid.JPEGBaseline8Bit, partial(imagecodecs.jpeg8_encode, level=95)
    ),
}


def shape(label, points, kind="polygon", **more):
    return {"label": label, "points": points, "shape_type": kind, "group_id": None} | more


def labelme(path, *shapes, size=SIZE, **more):
    document = {"shapes": shapes, "imageHeight": size[0], "imageWidth": size[1]} | more
    path.write_text(json.dumps(document))
    return path


def roi(points, name="0001-0002", **fields):
    made = roifile.ImagejRoi.frompoints(np.array(points), name=name)
    for field, value in fields.items():
        setattr(made, field, value)
    return made


def roi_set(path, *rois):
    roifile.roiwrite(path.with_suffix(".zip"), rois, mode="w")
    return path.with_suffix(".zip").rename(path)


def nifti(path, voxels, affine=(-1, -1, 1, 1), ending=".nii.gz", kind=nibabel.Nifti1Image):
    kind(voxels.astype(np.uint8), np.diag(affine)).to_filename(path.with_suffix(ending))
    return path.with_suffix(ending).rename(path)


def save_nrrd(path, voxels, **header):
    nrrd.write(str(path), voxels.astype(np.uint8), header)
    return path


OUTLINES = {
    "png": lambda p, _, m: picture(p, m),
    "tiff": lambda p, _, m: tifffile.imwrite(p, m),
    "tiff fax": lambda p, _, m: picture(p, m, "TIFF", compression="group4"),
    "vertices": lambda p, v, _: np.savetxt(p, v, delimiter=","),
    "roi": lambda p, v, _: p.write_bytes(roi(v).tobytes()),
    "roi set": lambda p, v, _: roi_set(p, roi(v)),
    "labelme": lambda p, v, m: labelme(p, shape("plaque", v), size=m.shape),
    "nifti": lambda p, _, m: nifti(p, m.T, (1, 1, 1, 1), ".nii"),
    "nifti packed": lambda p, _, m: nifti(p, m.T[..., None]),
    "nifti 2": lambda p, _, m: nifti(p, m.T, ending=".nii", kind=nibabel.Nifti2Image),
    "nrrd": lambda p, _, m: save_nrrd(p, m.T[..., None]),
    "nrrd raw": lambda p, _, m: save_nrrd(p, m.T, encoding="raw"),
    "nrrd text": lambda p, _, m: save_nrrd(p, m.T, encoding="ascii"),
    "nrrd bzip2": lambda p, _, m: save_nrrd(p, m.T, encoding="bzip2"),
}
"""Each takes a path, a polygon's vertices and its boolean fill."""
