// The fields for patient, side, label and scale, and the list of the scan's outlines.

import { $, colorOf, element, tinted } from "./dom.js";
import { canEdit, commit, on, remove, select, state } from "./state.js";
import { choose } from "./tools.js";

const FIELDS = ["patient", "side", "label", "px_per_mm"];
const labels = new Set(["symptomatic", "asymptomatic"]);
let lastScale = null;

function showFields() {
  const fixed = state.result?.fixed ?? {};
  const value = (name) => fixed[name] ?? state.work?.[name] ?? "";
  const options = (values) => [...new Set(values)].map((text) => new Option(text, text));
  $("details").disabled = !canEdit();
  if (document.activeElement !== $("side")) {
    $("side").replaceChildren(...options(["", "left", "right", value("side")]));
  }
  for (const name of FIELDS) {
    $(name).disabled = name in fixed;
    if (document.activeElement !== $(name)) $(name).value = value(name);
  }
  const scale = state.result?.px_per_mm;
  $("px_per_mm").placeholder = scale ? Number(scale.toFixed(3)) : "unknown";
  $("reuse").hidden = !lastScale || Boolean(scale);
  $("reuse").textContent = `Use ${lastScale}`;
  const given = Object.keys(fixed).join(", ");
  $("fixed").textContent = given && `${state.result.sheet} sets ${given}. Change them there.`;
}

function showShapes() {
  const rows = (state.work?.shapes ?? []).map((shape, index) => {
    const name = shape.role === "other" ? `${shape.label} (${shape.type}, not measured)` : shape.label;
    const pick = () => {
      choose("edit");
      select(index);
    };
    const erase = { onclick: () => remove(index), ariaLabel: `Delete ${shape.label}`, disabled: !canEdit() };
    return element(
      "li",
      { className: index === state.selected ? "selected" : "" },
      tinted(element("i"), colorOf(shape.role)),
      element("button", { onclick: pick }, name),
      element("button", erase, "×"),
    );
  });
  $("shapes").replaceChildren(...rows);
}

for (const name of ["patient", "side", "label"]) {
  $(name).addEventListener("input", () => commit({ [name]: $(name).value.trim() }, name));
}
$("px_per_mm").addEventListener("change", ({ target }) => {
  if (target.reportValidity()) commit({ px_per_mm: target.value ? target.valueAsNumber : null });
});
$("reuse").onclick = () => commit({ px_per_mm: lastScale });

on("leave", () => {
  document.activeElement.blur();
  if (state.work?.label) labels.add(state.work.label);
});
on("open", () => $("labels").replaceChildren(...[...labels].map((label) => new Option(label))));
on("open edit", () => (lastScale = state.work?.px_per_mm ?? lastScale));
on("open edit result", showFields);
on("open edit select", showShapes);
