import { badge, download, field, gallery, h, notice, percent, sentence, step, table } from "./dom.js";

const SCALES = { "": "Each leaf's own disease", "bacterial-blight": "Bacterial blight", "brown-spot": "Brown spot" };

function leafCard(page, row) {
  const overlay = row.overlay && page.file(row.overlay);
  const facts = row.withheld ? [sentence(`not measured: ${row.withheld}`)] : [
    `${row.affected_percent.toFixed(1)}% affected`,
    `lesions: ${row.lesion_count}`,
    row.grade !== null && `grade ${row.grade}`,
    row.longest_lesion_mm && `longest ${row.longest_lesion_mm} mm`,
    row.cut_by_frame && "runs out of the frame",
  ];
  return h("article.card.wide",
    overlay && h("a", { href: overlay, target: "_blank" }, h("img", { src: overlay, alt: `Lesions in ${row.path}`, loading: "lazy" })),
    h("div",
      h("h3", { ok: row.finding, duplicate: "Not counted again" }[row.status] ?? "No diagnosis", row.disease && ` (${percent(row.confidence)})`, " ", badge(row.status)),
      h("p", facts.filter(Boolean).join(" · ")),
      h("small", row.path, row.leaf && `, leaf ${row.leaf}`)));
}

function results(page, { rows, plots }) {
  const findings = (plot) => Object.entries(plot.findings).map((pair) => pair.join(": ")).join("; ");
  return step(3, "Results", "Leaves are outlined in blue and lesions in magenta. Check a few before trusting a new set-up.",
    page.project.stale && notice("The photos have changed since these were measured"),
    table(["Plot", "Leaves measured", "Mean affected, %", "Grade", "Left out", "Findings"],
      plots.map((plot) => [plot.plot, plot.leaves, plot.mean_affected_percent, plot.grade, plot.left_out.length, findings(plot)])),
    h(".row", download("Download the leaves", page.file("leaves.csv")), download("Download the plots", page.file("plots.csv"))),
    gallery(".cards", rows, (row) => leafCard(page, row)));
}

function draw(page) {
  const options = () => Object.fromEntries(["disease", "px_per_mm", "model"].map((name) => [name, page.value(name)]));
  return [
    step(1, "Add photos", "Lay leaves flat on plain white or blue paper, not touching. Each folder is a plot.", page.inbox("Drop photos, folders or a zip here")),
    step(2, "Measure", "", h(".row.end",
      field("Diagnose with", page.select("model", { "": "The built-in model", ...page.classifiers() })),
      field("Grade as", page.select("disease", SCALES)),
      field("Pixels per mm, if known", page.number("px_per_mm")),
      page.start("Measure", "/leaves", options, page.project.photos.length))),
    page.project.result && results(page, page.project.result),
  ];
}

export default { title: "Rice leaves", purpose: "The disease, and how much of each leaf is affected. No training needed.", firstName: "My trial", draw };
