// Joining the work of two tabs, each of which has changed the same earlier work, `base`.

const DETAILS = { patient: "the patient", side: "the side", label: "the label", px_per_mm: "the scale" };

/** The parts that can be changed apart, by name. Outlines of two frames cannot be mixed. */
function parts(work, oneFrame) {
  const { frame, shapes } = work;
  const found = new Map(Object.entries(DETAILS).map(([key, name]) => [name, { [key]: work[key] }]));
  if (!oneFrame) return found.set("the outlines", { frame, shapes });
  for (const shape of shapes) {
    const name = `the ${["plaque", "other"].includes(shape.role) ? shape.label : shape.role} outline`;
    found.set(name, { shapes: [...(found.get(name)?.shapes ?? []), shape] });
  }
  return found.set("the frame", { frame });
}

const content = (part) => JSON.stringify(part, [...Object.keys(DETAILS), "frame", "shapes", "points"]);

function compared(base, mine, theirs) {
  const [was, here, there] = [base, mine, theirs].map((work) => parts(work, mine.frame === theirs.frame));
  return [...new Set([...there.keys(), ...here.keys()])].map((name) => {
    const [old, my, their] = [was, here, there].map((found) => content(found.get(name)));
    const changed = my !== old && my !== their;
    return { name, changed, clashes: changed && their !== old, mine: here.get(name), theirs: there.get(name) };
  });
}

/** The names of the parts that both have changed, each in its own way. */
export const clashes = (base, mine, theirs) =>
  compared(base, mine, theirs).filter((part) => part.clashes).map((part) => part.name);

/** The work with the changes of both. Where they clash, `winner` is "mine" or "theirs". */
export function merged(base, mine, theirs, winner = "mine") {
  const chosen = compared(base, mine, theirs).map((part) => {
    if (part.clashes) return part[winner];
    return part.changed ? part.mine : part.theirs;
  });
  return Object.assign({}, ...chosen, { shapes: chosen.flatMap((part) => part?.shapes ?? []) });
}
