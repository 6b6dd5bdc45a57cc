"""Make the simulated carotid study in this folder: `python simulate.py [FOLDER]`.

It also makes a second site, with another scanner, in `sample_other_site` beside that folder.

No scan shows a real person. Each is a field of random scatterers, shaped like a long section of
an artery, convolved with an ultrasound pulse and displayed as a scanner would.
"""

import csv
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage, signal

SEED = 2012
DEPTH_MM, WIDTH_MM = 17, 26
SAMPLES_PER_MM, LINES_PER_MM = 80, 20
ECHO_CYCLES_PER_MM = 2 * 7.5 / 1.54  # 7.5 MHz, there and back at 1.54 mm per microsecond.
DYNAMIC_RANGE_DB = 55

DEPTH, ACROSS = np.mgrid[: DEPTH_MM * SAMPLES_PER_MM, : WIDTH_MM * LINES_PER_MM]
DEPTH, ACROSS = DEPTH / SAMPLES_PER_MM, ACROSS / LINES_PER_MM


class Scanner(NamedTuple):
    scales: tuple[int, ...]
    """Pixels per mm."""
    gammas: tuple[float, float]
    """The range of its gray map's exponent."""
    smoothing: tuple[float, float]
    """In samples and lines."""


FIRST = Scanner((14, 16, 18), (1.35, 1.65), (3, 1.2))
SECOND = Scanner((12, 13), (0.6, 0.7), (3.5, 1.4))  # Lighter grays, and less speckle.


def texture(random, down_mm, across_mm):
    """A smooth random field of unit variance."""
    coarse = random.normal(size=(DEPTH.shape[0] // 4, DEPTH.shape[1]))
    field = ndimage.gaussian_filter(coarse, (down_mm * LINES_PER_MM, across_mm * LINES_PER_MM))
    return np.repeat((field - field.mean()) / field.std(), 4, axis=0)


def anatomy(random, risk):
    """Echo strength in dB, the regions, and the stenosis. Higher `risk` makes a darker plaque."""
    x = ACROSS[0]
    bend = random.uniform(-0.07, 0.07) * (x - 13) + 0.3 * np.sin(x / 6 + random.uniform(0, 6))
    diameter = random.uniform(6, 7.2)
    near = random.uniform(4, 5) + bend
    far = near + diameter
    height = np.clip(random.normal(3.1 + 0.25 * risk, 0.5), 2, 4.6)
    along = (x - random.uniform(11, 15)) / random.uniform(5.5, 8.5)
    ripple = 1 + 0.09 * np.sin(random.uniform(4, 8) * along + random.uniform(0, 6))
    surface = far - height * np.clip(1 - along**2, 0, None) ** 1.2 * ripple

    beyond = np.maximum(near - DEPTH, DEPTH - far)  # Depth into the nearer wall.
    lumen = (near < DEPTH) & (surface > DEPTH)
    plaque = (surface <= DEPTH) & (beyond < 0.5) & (far - surface > 0.15)
    adventitia = (beyond > 0.7) & (beyond < 1.5)

    echo = -27 + 4 * texture(random, 0.2, 1.6) + 2 * texture(random, 1, 2.5)  # Muscle and fat.
    echo += 9 * np.exp(-DEPTH / 0.8)  # Skin.
    echo[beyond < 0.7] = -38  # Media.
    echo[beyond < 0.2] = -26  # Intima.
    echo[adventitia] = (-9 + 1.5 * texture(random, 0.3, 1.5))[adventitia]
    echo[lumen] = -62

    body = -36 - 3.5 * risk + random.uniform(2, 4.5) * texture(random, 0.35, 0.8)
    core = np.exp(-((along / 0.55) ** 2) - ((DEPTH - surface - 0.35 * height) / 1.1) ** 2)
    body -= np.clip(random.normal(6 + 4 * risk, 3), 0, None) * core
    for _ in range(random.poisson(1.2)):  # Specks of calcium.
        spot = random.choice(np.flatnonzero(plaque))
        distance = np.hypot((DEPTH - DEPTH.flat[spot]) / 0.25, (ACROSS - ACROSS.flat[spot]) / 0.5)
        body = np.maximum(body, -10 - 10 * distance**2)
    if random.normal(0.4 - 0.6 * risk) > 0:  # A fibrous cap.
        body[DEPTH - surface < 0.3] = random.uniform(-27, -20)
    echo[plaque] = body[plaque]
    reference = adventitia & (far < DEPTH) & (abs(beyond - 1.1) < 0.2)
    return echo, plaque, lumen, reference, 100 * height / diameter


def b_mode(random, echo, scanner):
    """Scatter, receive, detect and compress."""
    scatterers = random.normal(size=echo.shape) * (random.random(echo.shape) < 0.35)
    z = np.arange(-32, 33) / SAMPLES_PER_MM
    pulse = np.exp(-0.5 * (z / 0.075) ** 2) * np.cos(2 * np.pi * ECHO_CYCLES_PER_MM * z)
    beam = np.exp(-0.5 * (np.arange(-12, 13) / LINES_PER_MM / 0.17) ** 2)
    spread = np.outer(pulse, beam)
    spread /= np.sqrt(0.35 * (spread**2).sum())
    noise = 10 ** (-55 / 20) * random.normal(size=echo.shape)
    received = signal.fftconvolve(scatterers * 10 ** (echo / 20), spread, "same") + noise
    envelope = ndimage.gaussian_filter(abs(signal.hilbert(received, axis=0)), scanner.smoothing)
    brightness = 1 + (20 * np.log10(envelope) + random.uniform(-5, 1)) / DYNAMIC_RANGE_DB
    return 255 * np.clip(brightness, 0, 1) ** random.uniform(*scanner.gammas) + random.uniform(0, 8)


def on_screen(field, px_per_mm):
    size = round(WIDTH_MM * px_per_mm), round(DEPTH_MM * px_per_mm)
    picture = Image.fromarray(field.astype(np.float32))
    return np.asarray(picture.resize(size, Image.Resampling.BILINEAR))


def follow_up(number, risk):
    """Whether a stroke came before the last contact, and the months to either.

    Strokes are far more common than in life, so that 60 patients have enough of them.
    """
    random = np.random.default_rng([SEED, number, 1])
    stroke, last_contact = random.exponential(80 / np.exp(risk)), random.uniform(18, 84)
    months = round(min(stroke, last_contact), 1)
    return {"stroke": "yes" if stroke <= last_contact else "no", "follow_up_months": months}


def simulate(number, folder, scanner=FIRST):
    """Write one scan with its regions, and return its row of the case list."""
    random = np.random.default_rng([SEED, number])
    symptomatic = number % 2 == 1
    risk = random.normal(0.9 if symptomatic else -0.9, 0.85)  # The classes overlap.
    px_per_mm = int(random.choice(scanner.scales))
    echo, *regions, stenosis = anatomy(random, risk)
    shown = on_screen(b_mode(random, echo, scanner), px_per_mm)
    levels = np.clip(shown, 0, 255).round().astype(np.uint8)
    plaque, lumen, adventitia = (on_screen(region, px_per_mm) >= 0.5 for region in regions)

    name = f"simulated_{number:02}"
    scan = Image.fromarray(levels).copy()
    ImageDraw.Draw(scan).text((5, scan.height - 15), "SIMULATED", fill=255)
    scan.save(folder / f"{name}.png", optimize=True)
    Image.fromarray(plaque).save(folder / f"{name}_mask.png")
    Image.fromarray(lumen & ~plaque).save(folder / f"{name}_lumen.png")
    return {
        "id": name,
        "image": f"{name}.png",
        "mask": f"{name}_mask.png",
        "patient": f"SIM{number:02}",
        "side": random.choice(["left", "right"]),
        "label": "symptomatic" if symptomatic else "asymptomatic",
        "px_per_mm": px_per_mm,
        "blood": round(np.median(levels[ndimage.binary_erosion(lumen, iterations=8)])),
        "adventitia": round(np.median(levels[adventitia])),
        "age": round(random.normal(70 + symptomatic, 7)),
        "stenosis": round(stenosis),
        **follow_up(number, risk),
    }


def write_study(folder, numbers, scanner, without=()):
    folder.mkdir(parents=True, exist_ok=True)
    rows = [simulate(number, folder, scanner) for number in numbers]
    columns = [name for name in rows[0] if name not in without]
    with (folder / "cases.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main(folder):
    write_study(folder, range(1, 61), FIRST)
    other = folder.resolve().with_name("sample_other_site")
    write_study(other / "labeled", range(101, 149), SECOND)
    write_study(other / "new", range(149, 161), SECOND, ("label", "stroke", "follow_up_months"))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
