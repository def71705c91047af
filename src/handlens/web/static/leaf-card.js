// One leaf's card: what was found, why not more, and what a person can decide about it.
import { api } from "./api.js";
import { actingChoice, askName, badge, button, h, percent, sentence } from "./dom.js";
import { Painter } from "./painter.js";
import { teach } from "./teaching.js";

const review = (page, row, decision) => page.change("POST", `/photos/${row.id}/review`, decision);

async function repair(page, row, photo) {
  const { kinds } = await api("GET", `${page.path}/painting`);
  const note = "Each stroke changes just what it covers, in this photo alone. A line of background parts leaves that touch.";
  const painter = new Painter(page, "Repair the outline", async (id, strokes) => ({ note, ...await api("POST", `${page.path}/photos/${id}/repair`, { strokes }) }));
  painter.setBrushes("sound leaf", kinds.filter((kind, place) => !place || kind.name in row.kind_percent));
  painter.actions.append(button("Keep", () => painter.dialog.close("keep"), ".primary"), button("Cancel", () => painter.dialog.close()));
  painter.show(photo, []);
  await painter.open();
  if (painter.dialog.returnValue === "keep") await review(page, row, { action: "accept", strokes: painter.strokes });
}

function confirmation(page, row, photo) {
  const names = [...new Set([...row.candidates.map(({ name }) => name), "Healthy", ...page.project.photos.map(({ label }) => label).filter(Boolean)])];
  const options = { none: photo.label ? "Not confirmed" : "Confirm as…", ...Object.fromEntries(names.map((name) => [`=${name}`, name])), other: "Something else…" };
  const confirm = async (value) => {
    const name = value === "other" ? await askName("Name the disease") : value === "none" ? null : value.slice(1);
    await (name === "" ? page.redraw() : review(page, row, { action: "confirm", name }));
  };
  return actingChoice(options, { value: photo.label ? `=${photo.label}` : "none", "aria-label": `Diagnosis of ${row.path}` }, confirm);
}

function decisions(page, row, photo, measure) {
  return h(".row",
    row.overlay && !row.accepted && !(row.withheld && row.reviewed) && button("Accept", () => review(page, row, { action: "accept" })),
    !row.withheld && button("Reject", () => review(page, row, { action: "reject", leaf: row.leaf })),
    button("Repair", () => repair(page, row, photo)),
    row.withheld && !row.reviewed && button("Teach", () => teach(page, "leaf", measure, row.id)),
    row.reviewed && button("Undo", () => review(page, row, { action: "undo" })),
    confirmation(page, row, photo));
}

function diagnosis(row, signs) {
  if (row.status === "ok" || row.label === null) return null;
  const candidate = ({ name, confidence }) => h("li", h("b", name), ` (${percent(confidence)})`, signs[name] && `: in rice, look for ${signs[name]}.`);
  return [h("p.hint", sentence(row.reason), " Look at the leaf, and confirm what it has."), h("ul.hint", row.candidates?.slice(0, 2).map(candidate))];
}

export function leafCard(page, row, measure) {
  const overlay = row.overlay && page.file(row.overlay);
  const { photos, result: { signs = {}, asked }, stale, job } = page.project;
  const photo = photos.find(({ id, name }) => (row.id ? id === row.id : row.path.endsWith(name)));
  const facts = row.withheld ? [sentence(`not measured, because ${row.withheld}`)] : [
    `${row.affected_percent.toFixed(1)}% affected`,
    ...Object.entries(row.kind_percent ?? {}).map(([kind, area]) => `${kind} ${area.toFixed(1)}%`),
    `lesions: ${row.lesion_count}`,
    row.grade !== null && `grade ${row.grade}`,
    row.longest_lesion_mm && `longest ${row.longest_lesion_mm} mm`,
    row.leaf_area_mm2 && `${row.lesion_area_mm2.toFixed(0)} of ${row.leaf_area_mm2.toFixed(0)} mm²`,
    row.cut_by_frame && "runs out of the frame",
    row.accepted && "outline accepted",
  ];
  const certainty = row.disease && ` (${row.confidence === null ? "confirmed" : percent(row.confidence)})`;
  return h("article.card.wide",
    overlay ? h("a", { href: overlay, target: "_blank" }, h("img", { src: overlay, alt: `Lesions in ${row.path}`, loading: "lazy" })) : photo && page.picture(photo),
    h("div",
      h("h3", { ok: row.finding, duplicate: "Not counted again" }[row.status] ?? "No diagnosis", certainty, " ", badge(row.status)),
      h("p", facts.filter(Boolean).join(" · ")),
      diagnosis(row, signs),
      row.ungraded && h("p.hint", sentence(`no grade, because ${row.ungraded}`)),
      h("small", row.path, row.leaf && `, leaf ${row.leaf}`, row.date && `, ${row.date}`),
      asked && !stale && !job?.running && row.label !== null && decisions(page, row, photo, measure)));
}
