// Showing the server's measures and notices.

import { $, element, tinted } from "./dom.js";
import { on, state } from "./state.js";

const percent = (share) => `${(100 * share).toFixed(1)}%`;

function predicted({ error, prediction, confidence, credibility, prediction_set, level, notes, cautions }) {
  if (error) return `No prediction\n${error}`;
  const lines = prediction && [
    `Prediction: ${prediction}`,
    `Confidence ${percent(confidence)}, credibility ${percent(credibility)}`,
    `Possible at ${100 * level}%: ${prediction_set.join(", ")}`,
  ];
  return [...(lines || ["No prediction"]), notes && `Note: ${notes}.`, ...cautions].filter(Boolean).join("\n");
}

function fill(card, plaque, several) {
  const part = (selector) => card.querySelector(selector);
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

// Cards are reused, so that their pictures do not flicker during a drag.
on("open result", () => {
  const { plaques = [], notices = [] } = state.result ?? {};
  const cards = $("results").children;
  while (cards.length > plaques.length) cards[0].remove();
  while (cards.length < plaques.length) $("results").append($("card").content.cloneNode(true));
  plaques.forEach((plaque, i) => fill(cards[i], plaque, plaques.length > 1));
  // An outline that is half drawn may have faults that the finished one has not.
  if (!state.live) $("notices").replaceChildren(...notices.map((notice) => element("li", {}, notice)));
});
on("open result answers", () => {
  $("results").querySelectorAll(".prediction").forEach((line, i) => {
    const answer = !state.result.plaques[i].error && state.answers[i];
    line.textContent = answer ? predicted(answer) : "";
  });
});
on("open", () => ($("results").ariaBusy = false));
