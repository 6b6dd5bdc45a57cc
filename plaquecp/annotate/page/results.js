// Showing the server's measures and notices.

import { $, element, tinted } from "./dom.js";
import { boxOf } from "./geometry.js";
import { on, select, shown, state } from "./state.js";

const boxes = new WeakMap(); // Where on the scan the plaque of each card is.
let currentBox = null;

function fill(card, plaque, several) {
  const part = (selector) => card.querySelector(selector);
  boxes.set(card, plaque.box);
  card.onclick = () => selectPlaqueAt(plaque.box);
  part("h3").textContent = several ? plaque.name : "";
  part(".error").textContent = plaque.error;
  part(".remarks").textContent = plaque.remarks.join("\n");
  for (const selector of [".pictures", ".legend", "dl"]) part(selector).hidden = !plaque.colored;
  if (!plaque.colored) return;
  const [gray, colored] = card.querySelectorAll("img");
  [gray.src, colored.src] = [plaque.gray, plaque.colored];
  part(".legend").replaceChildren(
    ...state.folder.bands.map(([from, color]) => tinted(element("span", {}, from), `rgb(${color})`)),
  );
  for (const cell of card.querySelectorAll("dd")) {
    const value = plaque.measures[cell.dataset.measure];
    cell.textContent = value === null ? "–" : Number(value.toFixed(1));
    cell.title = value ?? "";
  }
}

/** The one of `things` whose box is most like `box`. */
function mostLike(things, boxOfThing, box) {
  const gap = (thing) => boxOfThing(thing)?.reduce((sum, value, i) => sum + Math.abs(value - box[i]), 0) ?? Infinity;
  return things.reduce((best, thing) => (gap(thing) < gap(best) ? thing : best), things[0]);
}

const plaqueBox = (shape) => (shape.role === "plaque" ? boxOf(shape.points) : null);

// The plaque that is being drawn, or was selected last, has its card on top. The others fold up.
function showCurrent() {
  const cards = [...$("results").children];
  const shapes = shown()?.shapes ?? [];
  const inHand = shapes[state.work?.shapes.length] ?? shapes[state.selected];
  currentBox = (inHand && plaqueBox(inHand)) ?? currentBox;
  const current = currentBox ? mostLike(cards, (card) => boxes.get(card), currentBox) : cards[0];
  for (const card of cards) card.ariaCurrent = card === current;
}

function selectPlaqueAt(box) {
  const { shapes } = state.work;
  const shape = box && mostLike(shapes, plaqueBox, box);
  if (shape?.role === "plaque") select(shapes.indexOf(shape));
}

// Cards are reused, so that their pictures do not flicker during a drag.
on("open result", () => {
  const { plaques = [], notices = [] } = state.result ?? {};
  const cards = $("results").children;
  while (cards.length > plaques.length) cards[0].remove();
  while (cards.length < plaques.length) $("results").append($("card").content.cloneNode(true));
  for (const [i, plaque] of plaques.entries()) fill(cards[i], plaque, plaques.length > 1);
  // An outline that is half drawn may have faults that the finished one has not.
  if (!state.live) $("notices").replaceChildren(...notices.map((notice) => element("li", {}, notice)));
});
on("open result answers", () => {
  $("results").querySelectorAll(".prediction").forEach((line, i) => {
    const answer = !state.result.plaques[i].error && state.answers[i];
    line.textContent = answer ? answer.lines.join("\n") : "";
  });
});
on("open", () => {
  currentBox = null;
  $("results").ariaBusy = false;
});
on("open result select", showCurrent);
on("select", () => document.querySelector(".card[aria-current=true] dl")?.scrollIntoView({ block: "nearest" }));
