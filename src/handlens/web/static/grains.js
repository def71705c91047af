import { badge, download, field, gallery, h, link, notice, percent, sentence, step, table } from "./dom.js";
import { trayCard } from "./grain-card.js";
import { LABELS, SCALE_LABELS } from "./messages.js";
import { isTaught, outlineChoice, taughtScore } from "./teaching.js";

const LIMITS = { broken: "Broken, at most %", chalky: "Chalky, at most %", discoloured: "Discoloured, at most %", foreign: "Foreign, at most %", purity: "Purity, at least %" };
const SIGNED = { lot: "Lot", lab: "Laboratory", operator: "Operator" };
const STANDARDS = {
  "": "None",
  usda: "USDA milled rice: find the grade",
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((grade) => [`usda-${grade}`, `U.S. No. ${grade}`])),
  codex: "Codex CXS 198",
  own: "A buyer's own specification",
};

// A result from 0.2.0 has no headline, verdict in words or certificate.
function results(page, { lot, headline, verdict, sizes, lines, notes, rows, outlines, certificate, model_name: modelName }, measure) {
  const cells = lines.map(([name, figures, limit, judged]) => [
    name,
    figures ? [percent(figures.share), h("small", figures.interval.map(percent).join(" to "))] : "not measured",
    ...(lot.verdict ? [judged && [badge(judged), h("small", limit)]] : []),
  ]);
  return step(3, "The lot", "",
    page.project.stale && notice("The photos, strokes or corrections have changed since these were measured"),
    lot.photos > 0 && h(".score",
      h("div", h("p.big", lot.count.toLocaleString("en")),
        h("p", headline?.replace(/^\S+ /, "") ?? `grains in ${lot.photos} of ${rows.length} photos`, " ", lot.verdict && badge(lot.verdict)),
        verdict?.slice(lot.standard ? 0 : 1).map((line) => h("p", line)), h("p.hint", sizes),
        h(".row", certificate && link("Open the certificate", page.file(certificate)), link("Read the report", page.file("lot.html")),
          download("Download the grains", page.file("grains.csv")), download("Download the photos' table", page.file("photos.csv")))),
      h(".paired", table(["", ["Share", h("small", "95% interval")], ...(lot.verdict ? [["Verdict", h("small", "Limit")]] : [])], cells))),
    gallery("trays", ".cards", rows, (row) => trayCard(page, row, measure)),
    modelName && h("p.hint", `Varieties were named with ${modelName}.`),
    taughtScore(page, "grain", outlines),
    notes.map((note) => h("p.hint", sentence(note))));
}

function standardChoice(page) {
  if (page.draft.specification) page.draft.standard ??= "own";
  const text = h("textarea", { rows: 5, placeholder: "max_broken = 5\nmax_chalky = 3", value: page.draft.specification, oninput: ({ target }) => { page.draft.specification = target.value; } });
  const read = async ({ target }) => { text.value = page.draft.specification = await target.files[0]?.slice(0, 20_001).text() ?? text.value; };
  const own = h(".row.end", field("The specification, in % by mass", text), field("Or read it from a file", h("input", { type: "file", accept: ".toml,.txt", onchange: read })));
  const standard = page.select("standard", STANDARDS);
  const show = () => { own.hidden = page.draft.standard !== "own"; };
  standard.addEventListener("change", show);
  show();
  return [standard, own];
}

function optionsOf(page) {
  const names = [...Object.keys(SCALE_LABELS), ...Object.keys(SIGNED), "model", "expect", "standard", "reference"];
  return {
    ...Object.fromEntries(names.map((name) => [name, page.value(name)])),
    ...(page.draft.standard === "own" && { standard: null, specification: page.draft.specification ?? "" }),
    taught: isTaught(page),
    limits: Object.fromEntries(Object.keys(LIMITS).filter((name) => page.value(name) !== null).map((name) => [name, page.value(name) / 100])),
  };
}

function draw(page) {
  for (const [name, limit] of Object.entries(page.draft.limits ?? {})) page.draft[name] ??= Number((100 * limit).toFixed(6));
  const photos = Object.fromEntries(page.project.photos.map(({ id, name }, place) => [id, `Photo ${place + 1}: ${name}`]));
  if (!photos[page.draft.reference]) page.draft.reference = "";
  const measure = () => page.change("POST", "/grains", optionsOf(page));
  const sheet = h("a", { href: "/api/marker-sheet.pdf", target: "_blank" }, "the marker sheet");
  const numbers = (labels) => Object.entries(labels).map(([name, text]) => field(text, page.number(name)));
  const [standard, specification] = standardChoice(page);
  return [
    step(1, "Add photos", ["Scatter the grains in one layer on a plain sheet. For sizes in mm, and for chalk and colour, print ", sheet, "."], page.inbox("Drop photos or scans of one lot here")),
    step(2, "Measure", "Fill in only what you know.",
      h(".row.end", numbers(SCALE_LABELS)),
      h(".row.end", field("Standard", standard), field(`${LABELS.reference}, for chalk and colour`, page.select("reference", { "": "None", ...photos }))),
      specification,
      outlineChoice(page, "grain", measure),
      h("details", h("summary", "Varieties and the buyer's limits"),
        h(".row", field("Name varieties with", page.select("model", [["", "No model"], ["koklu", "The built-in five varieties"], ...page.classifiers("grain")])), field(LABELS.expect, page.input("expect"))),
        h(".row", numbers(LIMITS))),
      h("details", h("summary", "Names on the certificate"), h(".row", Object.entries(SIGNED).map(([name, text]) => field(text, page.input(name, { maxlength: 200 }))))),
      h(".row", page.start("Measure", "/grains", () => optionsOf(page), page.project.photos.length))),
    page.project.result && results(page, page.project.result, measure),
  ];
}

export default { title: "Rice grains", purpose: "Count, size and grade a lot from photos of scattered grains. No training needed.", firstName: "My lot", draw };
