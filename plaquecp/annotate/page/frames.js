// The frames of a cine loop. Any can be looked at; the outlines belong to one.

import { $ } from "./dom.js";
import { commit, emit, isElsewhere, measuredFrame, on, state } from "./state.js";
import { tool } from "./tools.js";

function turnTo(frame) {
  if (!state.work) return;
  tool().leave();
  state.frame = frame;
  emit("frame");
}

function show() {
  const frames = state.scan.frames ?? 1;
  $("cine").hidden = frames === 1;
  Object.assign($("frame"), { max: frames, value: state.frame });
  $("frames").value = `${state.frame} / ${frames}`;
  $("elsewhere").hidden = !isElsewhere();
  if (!isElsewhere()) return;
  const fixed = state.result?.fixed.frame;
  $("back").hidden = !measuredFrame();
  $("adopt").hidden = Boolean(fixed);
  $("whereabouts").textContent = fixed
    ? `${state.result.sheet} sets frame ${fixed} for this scan.`
    : measuredFrame()
      ? `The outlines and numbers are those of frame ${measuredFrame()}.`
      : "Choose the frame that these outlines belong to.";
}

$("frame").addEventListener("input", ({ target }) => turnTo(target.valueAsNumber));
$("back").onclick = () => turnTo(measuredFrame());
$("adopt").onclick = () => commit({ frame: state.frame });
on("open frame edit result", show);
