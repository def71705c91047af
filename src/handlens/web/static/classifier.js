import { answerCard } from "./answers.js";
import { api, dropZone, pickers, takesFiles } from "./api.js";
import { ask, askName, button, choice, counted, download, field, gallery, h, link, notice, percent, step, table } from "./dom.js";

const PRESETS = { general: "Anything", leaf: "Rice leaves", grain: "Rice grains, single or on trays", ortho: "Orthodontic views" };

const classChoice = (page, properties, first = {}) =>
  choice({ ...first, ...Object.fromEntries(page.project.classes.map((name) => [name, name])) }, properties);
const trainingOptions = (page) => ({ preset: page.draft.preset, pretrained: page.draft.pretrained, groups: page.value("groups") });
const relabel = (page, photo, label) => page.change("PATCH", `/photos/${photo.id}`, { label });

async function openPhoto(page, photo) {
  const label = classChoice(page, { value: photo.label });
  const answer = await ask(photo.name, [page.picture(photo), field("Class", label)], { save: "Save", delete: "Remove" });
  if (answer === "save") await relabel(page, photo, label.value);
  if (answer === "delete") await page.change("DELETE", `/photos/${photo.id}`);
}

function classCard(page, name) {
  const photos = page.project.photos.filter((photo) => photo.label === name);
  const receive = page.receiver({ label: name });
  const rename = async () => {
    const wanted = await askName("Rename class", name);
    if (wanted) await page.change("PATCH", "", { rename: [name, wanted] });
  };
  const remove = async () => {
    const warning = h("p", "This project's copies of its photos go with it, whichever device added them.");
    if (await ask(`Remove “${name}”?`, warning, { delete: "Remove" })) await page.change("PATCH", "", { remove: name });
  };
  return takesFiles(h("article.class", { "aria-label": name },
    h(".between", h("h3", name), h("small", counted(photos.length, "photo"))),
    photos.length ? gallery(".thumbs", photos, (photo) => button(page.picture(photo), () => openPhoto(page, photo)), 7) : h("p.empty", "Drop photos here"),
    h(".between", pickers(["camera", "photos"], receive), h(".row", button("Rename", rename, ".quiet"), button("Remove", remove, ".quiet")))), receive);
}

function photosStep(page) {
  const onsubmit = async (event) => {
    event.preventDefault();
    const add = page.draft.newClass;
    page.draft.newClass = "";
    await page.change("PATCH", "", { add });
  };
  return step(1, "Show it examples", "Make a class for each kind of thing, and give each about 30 photos, taken alike.",
    h(".classes", page.project.classes.map((name) => classCard(page, name))),
    h("form.row", { onsubmit },
      page.input("newClass", { "aria-label": "Name of a new class", placeholder: "Name of a new class", required: "", maxlength: 100 }),
      h("button", "Add class")),
    dropZone("Or drop folders or a zip: each folder becomes a class", ["folder", "zip"], page.receiver({ by_folder: true })));
}

const withOthers = ({ message, count }) => (count > 1 ? `${message} (And ${count - 1} more like this.)` : message);

function suggestionView(page, suggestion) {
  const accept = () => {
    page.draft.groups = suggestion.pattern;
    return page.change("POST", "/train", trainingOptions(page));
  };
  return [notice(withOthers(suggestion)), suggestion.pattern && h(".row", button("Group them by name, and train again", accept))];
}

function scoreView(page, { score, withheld, findings, suggestions = [], doubted }) {
  const model = download("Download the model", page.file("model.lens"));
  const checks = [
    findings.filter((finding) => finding.kind !== "suspect-label").map((finding) => notice(withOthers(finding))),
    suggestions.map((suggestion) => suggestionView(page, suggestion))];
  if (!score) return [notice(`No score: ${withheld}`), h(".row", model), checks];
  const photos = new Map(page.project.photos.map((photo) => [photo.id, photo]));
  const suspects = doubted.filter((doubt) => photos.has(doubt.id)).map(({ id, said }) => {
    const photo = photos.get(id);
    const onchange = ({ target }) => relabel(page, photo, target.value);
    return h("article.card", page.picture(photo), h("div", h("p", "Looks like ", h("b", said)),
      classChoice(page, { value: photo.label, "aria-label": `Class of ${photo.name}`, onchange })));
  });
  return [
    h(".score",
      h("div", h("p.big", percent(score.accuracy)),
        h("p", `right on photos it had not seen; likely ${score.interval.map(percent).join(" to ")}.`),
        score.steadiness && h("p.hint", `In other light or saved again as JPEG, ${percent(score.steadiness.accuracy)} of ${score.steadiness.n} trial photos were right, against ${percent(score.steadiness.unchanged_accuracy)} unchanged.`),
        h(".row", link("Read the report", page.file("report.html")), model, download("Download CSV", page.file("held-out.csv")))),
      table(["Class", "Photos", "Found"], Object.entries(score.per_class).map(([name, figures]) => [name, figures.n, percent(figures.recall)]))),
    checks,
    suspects.length > 0 && [h("h3", "Check these labels"), h("p.hint", "The model disagreed. If it is right, correct the class and train again."), h(".cards", suspects)],
  ];
}

function trainStep(page) {
  const { photos, result, stale } = page.project;
  const ready = new Set(photos.map((photo) => photo.label).filter(Boolean)).size > 1;
  const onchange = ({ target }) => { page.draft.pretrained = target.checked; };
  return step(2, "Train", !ready && "This needs photos of at least two classes.",
    h(".row.end", field("The photos show", page.select("preset", PRESETS)), page.start(result ? "Train again" : "Train", "/train", () => trainingOptions(page), ready)),
    h("details", h("summary", "More options"),
      h("label.check", h("input", { type: "checkbox", checked: page.draft.pretrained ?? true, onchange }), "Use the pretrained network (one download of 88 MB)"),
      field("Groups", page.input("groups"), "If one plant or person is in several photos: a pattern for that part of the file names, such as ^[^_]+")),
    result && stale && notice("The photos have changed since this was trained"),
    result && scoreView(page, result));
}

async function tryStep(page) {
  if (!page.project.result) return step(3, "Try new photos", "Train first.");
  const rows = await api("GET", `${page.path}/answers`).catch((error) => error);
  const card = (row) => answerCard(page.picture({ id: row.id, name: row.path }), row, h(".row",
    row.label && link("Why?", `/api${page.path}/photos/${row.id}/explanation`),
    classChoice(page, { "aria-label": `True class of ${row.path}`, onchange: ({ target }) => relabel(page, row, target.value) }, { "": "Teach as…" }),
    button("Remove", () => page.change("DELETE", `/photos/${row.id}`), ".quiet")));
  return step(3, "Try new photos", "If an answer is wrong, teach it the right class and train again.",
    dropZone("Drop new photos here", ["camera", "photos", "folder"], page.receiver()),
    rows instanceof Error && notice(rows.message),
    rows.length > 0 && [gallery(".cards", rows.reverse(), card), h(".row", download("Download the answers", `/api${page.path}/answers?csv=true`))]);
}

export default {
  title: "Tell look-alikes apart",
  purpose: "From a few dozen photos of each kind to a classifier, with a score you can trust.",
  firstName: "My classifier",
  draw: async (page) => [photosStep(page), trainStep(page), await tryStep(page)],
};
