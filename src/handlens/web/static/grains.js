import { badge, button, counted, download, field, gallery, h, link, notice, percent, sentence, step, table } from "./dom.js";
import { isTaught, outlineChoice, taughtScore, teach } from "./teaching.js";

const LIMITS = { broken: "Broken, at most %", chalky: "Chalky, at most %", discoloured: "Discoloured, at most %", foreign: "Foreign, at most %", purity: "Purity, at least %" };

function trayCard(page, row, measure) {
  const overlay = row.overlay && page.file(row.overlay);
  return h("article.card.wide",
    overlay && h("a", { href: overlay, target: "_blank" }, h("img", { src: overlay, alt: `Grains in ${row.path}`, loading: "lazy" })),
    h("div",
      h("h3", row.count === null ? "Not counted" : `${counted(row.count, "grain")}, ${percent(row.broken_share)} broken`, " ", badge(row.status)),
      row.reason && h("p.hint", sentence(row.reason)),
      h("small", row.path),
      page.project.photos.some(({ id }) => id === row.id) && h(".row", button("Teach on this photo", () => teach(page, "grain", measure, row.id)))));
}

function results(page, { lot, sizes, lines, notes, rows, outlines }, measure) {
  const cells = lines.map(([name, figures, limit, verdict]) =>
    [name, figures && percent(figures.share), figures?.interval.map(percent).join(" to "), limit, verdict && badge(verdict)]);
  return step(3, "The lot", "",
    page.project.stale && notice("The photos or strokes have changed since these were measured"),
    lot.photos > 0 && h(".score",
      h("div", h("p.big", lot.count.toLocaleString("en")), h("p", `grains in ${counted(lot.photos, "photo")} `, lot.verdict && badge(lot.verdict)), h("p.hint", sizes),
        h(".row", link("Read the report", page.file("lot.html")), download("Download the grains", page.file("grains.csv")))),
      table(["", "Share", "95% interval", "Limit", ""], cells)),
    gallery(".cards", rows, (row) => trayCard(page, row, measure)),
    taughtScore(page, "grain", outlines),
    notes.map((note) => h("p.hint", sentence(note))));
}

function draw(page) {
  for (const [name, limit] of Object.entries(page.draft.limits ?? {})) page.draft[name] ??= Number((100 * limit).toFixed(6));
  const options = () => ({
    ...Object.fromEntries(["px_per_mm", "whole_length", "model", "expect"].map((name) => [name, page.value(name)])),
    taught: isTaught(page),
    limits: Object.fromEntries(Object.keys(LIMITS).filter((name) => page.value(name) !== null).map((name) => [name, page.value(name) / 100])),
  });
  const measure = () => page.change("POST", "/grains", options());
  const sheet = h("a", { href: "/api/marker-sheet.pdf", target: "_blank" }, "the marker sheet");
  return [
    step(1, "Add photos", ["Scatter the grains in one layer on a plain sheet. For sizes in mm, print ", sheet, "."], page.inbox("Drop photos or scans of one lot here")),
    step(2, "Measure", "",
      h(".row.end", field("Pixels per mm, if known", page.number("px_per_mm")), field("Whole length in mm, if known", page.number("whole_length")),
        page.start("Measure", "/grains", options, page.project.photos.length)),
      outlineChoice(page, "grain", measure),
      h("details", h("summary", "Varieties and the buyer's limits"),
        h(".row", field("Name varieties with", page.select("model", { "": "No model", koklu: "The built-in five varieties", ...page.classifiers() })), field("Expected variety", page.input("expect"))),
        h(".row", Object.entries(LIMITS).map(([name, text]) => field(text, page.number(name)))))),
    page.project.result && results(page, page.project.result, measure),
  ];
}

export default { title: "Rice grains", purpose: "Count, size and grade a lot from photos of scattered grains. No training needed.", firstName: "My lot", draw };
