// The scan as it is displayed: its frame, raw or normalized by the server, at the chosen brightness.

import { address, coalesced, fetched } from "./api.js";
import { $ } from "./dom.js";
import { emit, on, state } from "./state.js";

export const picture = { canvas: document.createElement("canvas"), id: null };

const context = picture.canvas.getContext("2d", { willReadFrequently: true });
let bitmap = null;
let loaded = "";

function wanted() {
  const levels = $("normalized").checked && state.result?.references;
  return address("picture", { id: state.scan.id, frame: state.frame, ...levels });
}

const load = coalesced(async () => {
  if (!state.work || wanted() === loaded) return;
  const [url, id] = [wanted(), state.scan.id];
  let problem = "";
  try {
    bitmap = await createImageBitmap(await (await fetched(url)).blob());
    [loaded, picture.id] = [url, id];
    brighten();
  } catch (error) {
    if (picture.id !== id || !loaded.includes(`frame=${state.frame}`)) problem = error.message;
  }
  if (id === state.scan.id) emit("problem", problem);
});

// A gamma curve lifts dark plaque out of the blood and keeps bright tissue apart.
function brighten() {
  if (!bitmap) return;
  const { width, height } = Object.assign(picture.canvas, { width: bitmap.width, height: bitmap.height });
  context.drawImage(bitmap, 0, 0);
  const gamma = 0.88 ** $("brightness").valueAsNumber;
  if (gamma !== 1) {
    const curve = Uint8ClampedArray.from({ length: 256 }, (_, level) => 255 * (level / 255) ** gamma);
    const image = context.getImageData(0, 0, width, height);
    const levels = image.data;
    for (let i = 0; i < levels.length; i++) levels[i] = curve[levels[i]];
    context.putImageData(image, 0, 0);
  }
  emit("paint");
}

on("open frame result", () => state.live || load());
$("normalized").addEventListener("input", load);
$("brightness").addEventListener("input", brighten);
