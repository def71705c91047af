// The Classifier tab: classes, training and trying.
import { answerCard } from "./answers.js";
import { api, dropZone, pickers, takesFiles } from "./api.js";
import { actingChoice, ask, askName, badge, button, choice, counted, download, field, gallery, h, link, notice, step } from "./dom.js";
import { labellingStep } from "./labelling.js";
import { LABELS } from "./messages.js";
import { scoreView, trainingOptions } from "./score.js";

const PRESETS = { general: "Anything", leaf: "Rice leaves", grain: "Rice grains, single or on trays", ortho: "Orthodontic views" };
const sameName = (one, other) => one.normalize("NFKC").toLowerCase() === other.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
const classOptions = (page) => page.project.classes.map((name) => [name, name]);
const relabel = (page, photo, label) => page.change("PATCH", `/photos/${photo.id}`, { label });

async function openPhoto(page, photo) {
  const label = choice(classOptions(page), { value: photo.label });
  const answer = await ask(photo.name, [h(".large", page.picture(photo, "enlarged")), field("Class", label)], { save: "Save", delete: "Remove" });
  if (answer === "save") await relabel(page, photo, label.value);
  if (answer === "delete") await page.change("DELETE", `/photos/${photo.id}`);
}

async function renameClass(page, name) {
  const wanted = await askName("Rename class", name);
  if (!wanted) return;
  const { classes } = await api("GET", page.path);
  const other = classes.find((known) => known !== name && sameName(known, wanted));
  const question = h("p", `There is a class “${other}” already. The photos of “${name}” would join it.`);
  if (!other || await ask("Join the two classes?", question, { delete: "Join them" })) await page.change("PATCH", "", { rename: [name, wanted] });
}

function classCard(page, name) {
  const photos = page.project.photos.filter((photo) => photo.label === name);
  const receive = page.receiver({ label: name });
  const remove = async () => {
    const warning = h("p", "The photos that were added to it go with it, whichever device added them. Those that came unsorted are unsorted again.");
    if (await ask(`Remove “${name}”?`, warning, { delete: "Remove" })) await page.change("PATCH", "", { remove: name });
  };
  const thumbnail = (photo) => button(page.picture(photo), () => openPhoto(page, photo));
  return takesFiles(h("article.class", { "aria-label": name },
    h(".between", h("h3", name), h("small", counted(photos.length, "photo"))),
    photos.length ? gallery(`class ${name}`, ".thumbs", photos, thumbnail, 7) : h("p.empty", "Drop photos here"),
    h(".between", pickers(["camera", "photos"], receive), h(".row", button("Rename", () => renameClass(page, name), ".quiet"), button("Remove", remove, ".quiet")))), receive);
}

function photosStep(page) {
  const onsubmit = (event) => {
    event.preventDefault();
    return page.submit("newClass", (add) => page.change("PATCH", "", { add }));
  };
  return step(1, "Show it examples", "Make a class for each kind of thing, and give each about 30 photos, taken alike.",
    h(".classes", page.project.classes.map((name) => classCard(page, name))),
    h("form.row", { onsubmit },
      page.input("newClass", { "aria-label": "Name of a new class", placeholder: "Name of a new class", required: "", maxlength: 100 }),
      h("button", "Add class")),
    dropZone("Or drop folders or a zip: each folder becomes a class", ["folder", "zip"], page.receiver({ by_folder: true })));
}

function moreOptions(page) {
  page.draft.catch = (page.draft.catch ?? []).filter((name) => page.project.classes.includes(name));
  page.draft.missed ??= Number((100 * (1 - (page.draft.recall ?? 0.99))).toFixed(6));
  const caught = (name) => {
    const onchange = ({ target }) => { page.draft.catch = [...page.draft.catch.filter((other) => other !== name), ...(target.checked ? [name] : [])]; };
    return h("label.check", h("input", { type: "checkbox", checked: page.draft.catch.includes(name), onchange }), name);
  };
  return h("details", h("summary", "More options"),
    page.check("pretrained", "Use the pretrained network (one download of 88 MB)", true),
    field(LABELS.groups, page.input("groups"), "If one plant or person is in several photos: a pattern for that part of the file names, such as ^[^_]+"),
    h("fieldset", h("legend", "Classes that must not be missed, such as defects"), h(".row", page.project.classes.map(caught))),
    field(LABELS.recall, page.number("missed")));
}

function trainStep(page) {
  const { classes, photos, result, stale } = page.project;
  const used = new Set(photos.map((photo) => photo.label).filter(Boolean));
  const empty = classes.filter((name) => !used.has(name));
  const options = moreOptions(page);
  return step(2, "Train", used.size < 2 && "This needs photos of at least two classes.",
    h(".row.end", field("The photos show", page.select("preset", PRESETS)), page.start(result ? "Train again" : "Train", "/train", () => trainingOptions(page), used.size > 1)),
    options,
    used.size > 1 && empty.length > 0 && notice(`The model will not know ${empty.map((name) => `“${name}”`).join(", ")}: there are no photos to learn from`),
    result && stale && notice("The photos have changed since this was trained: the score, the report and the model are outdated"),
    result && h(stale ? ".stack.outdated" : ".stack", scoreView(page, result)));
}

async function tryStep(page) {
  const { result, stale } = page.project;
  if (!result) return step(3, "Try new photos", "Train first.");
  const scale = result.in_mm && field(LABELS.px_per_mm, page.number("px_per_mm"), "This model knows sizes in mm.");
  if (scale) scale.addEventListener("change", () => page.redraw());
  const query = (more) => new URLSearchParams({ ...more, ...(scale && page.value("px_per_mm") && { px_per_mm: page.value("px_per_mm") }) });
  const answers = async () => api("GET", `${page.path}/answers?${query()}`);
  const rows = await answers().catch((error) => error);
  const card = (row) => answerCard(page.enlargeable({ id: row.id, name: row.path }), row, h(".row",
    stale && badge("outdated"),
    row.label && link("Why?", `/api${page.path}/photos/${row.id}/explanation?${query({ wait: true })}`),
    actingChoice([["", "Teach as…"], ...classOptions(page)], { "aria-label": `True class of ${row.path}` }, (label) => relabel(page, row, label)),
    button("Remove", () => page.change("DELETE", `/photos/${row.id}`), ".quiet")));
  return step(3, "Try new photos", "If an answer is wrong, teach it the right class and train again.",
    scale,
    dropZone("Drop new photos here", ["camera", "photos", "folder"], page.receiver()),
    rows instanceof Error && notice(rows.message),
    rows.length > 0 && [
      stale && notice("These answers are from the model as it was last trained: train again to bring them up to date"),
      gallery("answers", ".cards", rows.reverse(), card),
      h(".row", download("Download the answers", `/api${page.path}/answers?${query({ csv: true })}`))]);
}

export default {
  title: "Tell look-alikes apart",
  purpose: "From a few dozen photos of each kind to a classifier, with a score you can trust.",
  firstName: "My classifier",
  draw: async (page) => [photosStep(page), await labellingStep(page), trainStep(page), await tryStep(page)],
};
