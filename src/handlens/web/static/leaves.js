import { api, dropZone } from "./api.js";
import { ask, askName, button, counted, download, field, gallery, h, link, notice, percent, step, table } from "./dom.js";
import { leafCard } from "./leaf-card.js";
import { LABELS } from "./messages.js";
import { isTaught, outlineChoice, taughtScore } from "./teaching.js";

const SCALES = { "": "Each leaf's own disease", "bacterial-blight": "Bacterial blight", blast: "Leaf blast", "brown-spot": "Brown spot", custom: "A scale of my own" };

function plotView(page, { name, photos, by_table: byTable }, plots) {
  const rename = async () => {
    const wanted = await askName("Name this plot", name);
    const question = h("p", `There is a plot “${wanted}” already. The photos of “${name}” would join it.`);
    const isTaken = wanted !== name && plots.some((plot) => plot.name === wanted);
    if (wanted && (!isTaken || await ask("Join the two plots?", question, { delete: "Join them" }))) await page.change("PATCH", "/plots", { plot: name, name: wanted });
  };
  const ids = new Set(photos);
  return h("article.class", { "aria-label": `Plot ${name}` },
    h(".between", h("h3", name), h(".row", h("small", counted(photos.length, "photo")), !byTable && button("Rename", rename, ".quiet"))),
    page.thumbnails(`plot ${name}`, page.project.photos.filter((photo) => ids.has(photo.id)), 7));
}

async function photosStep(page) {
  const { plots, tables, problem } = await api("GET", `${page.path}/plots`);
  const receive = (files) => page.receiver({ plot: page.draft.plot?.trim() })(files);
  const remove = (name) => page.change("DELETE", `/tables?name=${encodeURIComponent(name)}`);
  return step(1, "Add photos", "Lay leaves flat on plain white or blue paper, not touching. Each folder or zip is a plot. A table with the columns photo, plot, date and treatment can come with them.",
    field("Plot of the next single photos", page.input("plot", { maxlength: 100, placeholder: "Such as: Plot 1" })),
    dropZone("Drop photos, folders, zips or a table here", ["camera", "photos", "folder", "zip", "table"], receive),
    tables.map((name) => h(".row", h("span", `Using the table ${name}`), button("Remove the table", () => remove(name), ".quiet"))),
    problem && notice(problem),
    gallery("plots", ".classes", plots, (plot) => plotView(page, plot, plots), 12));
}

function confirmedView(page, model, measure) {
  const counts = new Map();
  for (const { label } of page.project.photos) if (label) counts.set(label, (counts.get(label) ?? 0) + 1);
  const go = button("Name the rest from these", () => {
    page.draft.model = "confirmed";
    return measure();
  });
  page.whenIdle(go, counts.size > 1);
  return [
    h("p.hint", "The built-in model seldom knows other people's photos. Confirm five photos of each disease below, healthy leaves included, and it learns to name yours."),
    counts.size > 0 && h(".row", h("p", `Confirmed: ${[...counts].map((pair) => pair.join(" ")).join(", ")}.`), go),
    model && h(".row", model.score && h("p.hint", `This model was right for ${percent(model.score.accuracy)} of photos that it had not seen; likely ${model.score.interval.map(percent).join(" to ")}.`),
      download("Download the model", page.file(model.file))),
  ];
}

// A result from 0.2.0 has no report, dates or spread, and lists what was left out.
function results(page, { rows, plots, report, outlines, model, model_name: modelName }, measure) {
  const findings = (plot) => Object.entries(plot.findings).map((pair) => pair.join(": ")).join("; ");
  const cells = (plot) => [plot.plot, plot.date, plot.leaves, plot.mean_affected_percent, plot.sd_affected_percent,
    plot.incidence_percent, plot.audpc, plot.grade, plot.left_out.length ?? plot.left_out, findings(plot)];
  return step(3, "Results", "Leaves are outlined in blue, or in orange if they are left out, and lesions in magenta. Check a few before trusting a new set-up.",
    page.project.stale && notice("The photos, plots, tables or strokes have changed: press Measure again"),
    modelName && h("p.hint", `Diagnosed with ${modelName}.`),
    table(["Plot", "Date", "Leaves measured", "Mean affected, %", "SD", "Incidence, %", "AUDPC", "Grade", "Left out", "Findings"], plots.map(cells)),
    h(".row", report && link("Read the report", page.file(report)),
      download("Download the leaves", page.file("leaves.csv")), download("Download the plots", page.file("plots.csv")),
      report && rows.some((row) => row.withheld) && download("Download what was left out", page.file("left-out.csv"))),
    taughtScore(page, "leaf", outlines),
    report && confirmedView(page, model, measure),
    gallery("leaves", ".cards", rows, (row) => leafCard(page, row, measure)));
}

const optionsOf = (page) => ({
  disease: page.draft.scale === "custom" ? null : page.value("scale"),
  grades: page.draft.scale === "custom" ? page.draft.grades ?? "" : null,
  px_per_mm: page.value("px_per_mm"),
  model: page.value("model"),
  taught: isTaught(page),
});

function measureStep(page, measure) {
  page.draft.scale ??= page.draft.grades ? "custom" : page.draft.disease ?? "";
  const isCustom = () => page.draft.scale === "custom";
  const grades = field(LABELS.grades, page.input("grades", { placeholder: "1=5, 2=25, 3=100" }));
  const scale = page.select("scale", SCALES);
  scale.addEventListener("change", () => { grades.hidden = !isCustom(); });
  grades.hidden = !isCustom();
  return step(2, "Measure", ["For areas in mm², give the pixels per mm, or photograph the leaves on the ", h("a", { href: "/api/marker-sheet.pdf", target: "_blank" }, "marker sheet"), "."],
    h(".row.end",
      field("Diagnose with", page.select("model", [["", "The built-in model"], ["confirmed", "The photos I confirmed"], ...page.classifiers("leaf", "general")])),
      field("Grade as", scale), grades,
      field(`${LABELS.px_per_mm}, if known`, page.number("px_per_mm")),
      page.start("Measure", "/leaves", () => optionsOf(page), page.project.photos.length)),
    outlineChoice(page, "leaf", measure));
}

async function draw(page) {
  const measure = () => page.change("POST", "/leaves", optionsOf(page));
  return [await photosStep(page), measureStep(page, measure), page.project.result && results(page, page.project.result, measure)];
}

export default {
  title: "Leaves",
  purpose: "How much of each leaf is affected, plot by plot and date by date. No training needed.",
  firstName: "My trial",
  draw,
};
