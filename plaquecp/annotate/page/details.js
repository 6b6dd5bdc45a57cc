// The fields for patient, side and label, and the list of the scan's outlines.

import { $, colorOf, element, tinted } from "./dom.js";
import { remove } from "./shapes.js";
import { canEdit, commit, history, on, select, state } from "./state.js";
import { choose } from "./tools.js";

const FIELDS = ["patient", "side", "label"];
const labels = new Set(["symptomatic", "asymptomatic"]);

// Also the field that has the cursor follows the work, which another tab may have changed.
function showFields() {
  const fixed = state.result?.fixed ?? {};
  const value = (name) => fixed[name] ?? state.work?.[name] ?? "";
  $("details").disabled = !canEdit();
  const sides = [...new Set(["", "left", "right", value("side")])];
  if (String(sides) !== String([...$("side").options].map((option) => option.value))) {
    $("side").replaceChildren(...sides.map((side) => new Option(side, side)));
  }
  for (const name of FIELDS) {
    $(name).disabled = name in fixed;
    if ($(name).value.trim() !== value(name)) $(name).value = value(name);
  }
  const given = Object.keys(fixed).join(", ");
  $("fixed").textContent = given && `${state.result.sheet} sets ${given}. Change them there.`;
}

function showShapes() {
  const rows = (state.work?.shapes ?? []).map((shape, index) => {
    const name = shape.role === "other" ? `${shape.label} (${shape.type}, not measured)` : shape.label;
    const pick = () => {
      choose("edit");
      select(state.work.shapes.indexOf(shape));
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

for (const name of FIELDS) {
  $(name).addEventListener("input", () => commit({ [name]: $(name).value.trim() }, name));
}
$("details").addEventListener("focusout", () => (history.run = null));

on("leave", () => {
  document.activeElement.blur();
  if (state.work?.label) labels.add(state.work.label);
});
on("open", () => $("labels").replaceChildren(...[...labels].map((label) => new Option(label))));
on("open edit result", showFields);
on("open edit select", showShapes);
