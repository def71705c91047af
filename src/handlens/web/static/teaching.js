// Teaching outlines, for leaves and grains alike.
import { api } from "./api.js";
import { askName, button, counted, download, field, h } from "./dom.js";
import { Painter } from "./painter.js";

function advice({ subject, damage }, noun, painted) {
  if (!subject && !damage) return `Paint a few strokes each on the background, on a sound ${noun} and on its damage. The outlines then follow.`;
  const lacking = !subject ? `Paint both the background and a sound ${noun} to teach its edge. ` : !damage ? "Paint some damage to teach that too. " : "";
  return `${lacking}Paint wherever an outline is wrong, then go on to the next photo. ${counted(painted, "photo")} painted; about six will do.`;
}

// `measure` starts the tool's job. It is called if the user applies what was taught.
export async function teach(page, noun, measure, first) {
  let { kinds, strokes } = await api("GET", `${page.path}/painting`);
  const painter = new Painter(page, "Teach the outlines", async (photo, lines) => {
    const answer = await api("PUT", `${page.path}/photos/${photo}/strokes`, { strokes: lines });
    strokes[photo] = lines;
    return { outlines: answer.outlines, note: advice(answer, noun, Object.values(strokes).filter((some) => some.length).length) };
  });
  const seen = [];
  const show = (id) => {
    if (!seen.includes(id)) seen.push(id);
    painter.show(page.project.photos.find((photo) => photo.id === id), strokes[id] ?? []);
  };
  const next = () => painter.later(async () => {
    painter.note.textContent = "Looking for the photo that it is least sure of…";
    const { photo } = await api("GET", `${page.path}/painting/next?${seen.slice(-60).map((id) => `passed=${id}`).join("&")}`);
    if (photo) show(photo);
    else painter.note.textContent = "You have seen every photo.";
  });
  const earlier = () => painter.later(() => {
    const ids = Object.keys(strokes).filter((id) => strokes[id].length);
    if (ids.length) show(ids.at(Math.max(ids.indexOf(painter.photo?.id), 0) - 1));
  });
  const name = async (title, old) => {
    const wanted = await askName(title, old);
    const names = kinds.map((kind) => (kind.name === old ? wanted : kind.name));
    if (wanted) painter.later(async () => {
      await api("PUT", `${page.path}/painting/kinds`, { names: old ? names : [...names, wanted] });
      ({ kinds } = await api("GET", `${page.path}/painting`));
      if (!old) painter.grey = kinds.at(-1).grey;
      brushes();
    });
  };
  const chosenKind = () => (kinds.find((kind) => kind.grey === painter.grey) ?? kinds[0]).name;
  const brushes = () => painter.setBrushes(`sound ${noun}`, kinds,
    button("Rename the kind", () => name("Name this kind of damage", chosenKind()), ".quiet"),
    ...(kinds.length < 6 ? [button("Add a kind of damage", () => name("Name another kind of damage"), ".quiet")] : []));
  brushes();
  painter.actions.append(button("Next: the least sure photo", next), button("An earlier one", earlier),
    button("Apply to all photos", () => painter.dialog.close("apply"), ".primary"), button("Close", () => painter.dialog.close()));
  const start = first ?? Object.keys(strokes).at(-1);
  if (start) show(start);
  else next();
  await painter.open();
  if (painter.dialog.returnValue !== "apply") return page.redraw();
  page.draft.taught = "true";
  return measure();
}

export const isTaught = (page) => String(page.draft.taught) === "true";

export function outlineChoice(page, noun, measure) {
  page.draft.taught = String(isTaught(page));
  const start = button("Teach the outlines", () => teach(page, noun, measure));
  page.whenIdle(start, page.project.photos.length);
  return h(".row.end", field("Outlines", page.select("taught", { false: "Built in", true: "As I taught them" })), start);
}

export function taughtScore(page, noun, outlines) {
  if (!outlines) return null;
  const { score, file } = outlines;
  const overlaps = score && [[noun, score.subject_iou], ["damage", score.damage_iou]].filter(([, iou]) => iou !== null);
  return h(".row", h("p.hint", score
    ? `With each of ${score.photos} painted photos left out in turn, the outlines overlapped your strokes by ${overlaps.map(([name, iou]) => `${iou.toFixed(2)} for the ${name}`).join(" and ")}, where 1 is perfect. Edges are harder than strokes, so look at the pictures too.`
    : "The taught outlines have no score yet: that needs the same things painted in two photos or more."),
  download("Download the outlines", page.file(file)));
}
