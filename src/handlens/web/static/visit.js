// One visit of the Records tab, and the ways to correct it.
import { droppable } from "./api.js";
import { ask, button, choice, counted, download, field, h, link } from "./dom.js";
import { askFraming } from "./framer.js";

const SHEET = ["face-profile-right", "face-front", "face-front-smile", "intraoral-upper", null, "intraoral-lower", "intraoral-right", "intraoral-front", "intraoral-left"];
const FURTHER = [
  "face-profile-left", "face-profile-right-smile", "face-profile-left-smile", "face-three-quarter-right", "face-three-quarter-left",
  "face-three-quarter-smile-right", "face-three-quarter-smile-left", "cast-front", "cast-right", "cast-left", "cast-upper", "cast-lower", "review", "discarded",
];
const MIRRORS = { "Upper arch": ["intraoral-upper"], "Lower arch": ["intraoral-lower"], "Both sides": ["intraoral-left", "intraoral-right"] };
const DRAGGED = "application/x-handlens-photo";

const inWords = (view) => view[0].toUpperCase() + view.slice(1).replaceAll("-", " ");
const placeOf = (photo) => photo.stands_in ? photo.suggested : photo.view ?? photo.file.split("/").at(-2);
const keyOf = (visit) => `${visit.folder}/${visit.name}`;
const titleOf = (visit) => `${visit.patient ?? visit.folder}, ${visit.name}`;
const dayOf = (visit) => visit.name.replace(/ \(\d+\)$/, "");
const amend = (page, changes) => page.change("PATCH", "/records", changes);
const sourceOf = (page, photo, query) => `/api${page.path}/records/${photo.id}/thumbnail?${query}`;
const picture = (page, photo) => h("img", { src: sourceOf(page, photo, `look=${photo.look}`), alt: "", loading: "lazy", draggable: "false" });
const sameName = (one, other) => one?.normalize().toLowerCase() === other.normalize().toLowerCase().replace(/\s+/g, " ");

// `onchange` is given the views that are then ticked.
export function mirrorBoxes(ticked, onchange) {
  const boxes = Object.entries(MIRRORS).map(([text, views]) => {
    const toggle = ({ target }) => onchange(ticked = [...ticked.filter((view) => !views.includes(view)), ...(target.checked ? views : [])]);
    return h("label.check", h("input", { type: "checkbox", checked: ticked.includes(views[0]), onchange: toggle }), text);
  });
  return h("fieldset", h("legend", "Shot in a mirror, and so flipped on the sheet"), h(".row", boxes));
}

async function askPatient(page, title, value = "") {
  const known = new Set(page.project.result.visits.map((visit) => visit.patient).filter(Boolean));
  const input = h("input", { value, required: "", maxlength: 100, list: "patients", autocomplete: "off" });
  const names = h("datalist", { id: "patients" }, [...known].map((name) => h("option", { value: name })));
  return (await ask(title, [field("Name", input), names], { save: "Save" })) && input.value.trim();
}

async function correctPhoto(page, visit, photo) {
  const views = Object.fromEntries([...SHEET.filter(Boolean), ...FURTHER].map((name) => [name, inWords(name)]));
  const view = choice(views, { value: photo.view ?? (photo.status === "unsure" ? photo.suggested : "review") });
  const actions = {
    chosen: photo.view && !photo.shown && "Use this retake",
    frame: "Level and crop",
    give: "Move to another patient",
    splits: photo !== visit.photos[0] && "Split the sitting here",
  };
  const further = Object.entries(actions).map(([value, text]) => text && button(text, ({ target }) => target.closest("dialog").close(value)));
  const answer = await ask("Which view is this?", [picture(page, photo), field("View", view), h(".row", further)], { save: "Save" });
  // A photo that is given a view which has one already becomes its retake: the other may be right.
  if (answer === "save") await amend(page, { views: { [photo.id]: view.value } });
  else if (answer === "frame") {
    const framing = await askFraming(sourceOf(page, photo, `as_taken=true&look=${photo.look}`), photo.framing);
    if (framing) await amend(page, { framings: { [photo.id]: framing } });
  } else if (answer === "give") await givePhoto(page, photo);
  else if (answer) await amend(page, { [answer]: [photo.id] });
}

async function givePhoto(page, photo) {
  const patient = await askPatient(page, "Whose photo is this?");
  if (patient) await amend(page, { photos: { [photo.id]: patient } });
}

function tile(page, visit, photo) {
  const open = () => correctPhoto(page, visit, photo);
  const ondragstart = (event) => event.dataTransfer.setData(DRAGGED, photo.id);
  const onkeydown = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), open());
  const mark = photo.doubt ? "Check the patient" : photo.stands_in && "Check the view";
  const label = `${inWords(placeOf(photo))}: ${mark || "correct"}`;
  return h(mark ? ".tile.doubted" : ".tile", { role: "button", tabindex: 0, draggable: "true", "aria-label": label, onclick: open, ondragstart, onkeydown },
    picture(page, photo), mark && h("small", mark));
}

function slot(page, visit, view) {
  const photos = visit.photos.filter((photo) => placeOf(photo) === view).sort((one, other) => other.shown - one.shown);
  const box = h("figure.slot", { "data-view": view },
    h("div", photos.length ? photos.map((photo) => tile(page, visit, photo)) : h("span", view === "review" ? "Nothing" : "Missing")),
    h("figcaption", inWords(view)));
  return droppable(box, DRAGGED, async (transfer) => {
    const photo = visit.photos.find((candidate) => candidate.id === transfer.getData(DRAGGED));
    if (photo && photo.view !== view) await amend(page, { views: { [photo.id]: view } });
  });
}

// Two sittings of one name and day are joined only if the user says so.
async function giveVisit(page, visit, patient, changes) {
  const twin = page.project.result.visits.find((other) => other.folder !== visit.folder && sameName(other.patient, patient) && dayOf(other) === dayOf(visit));
  const question = twin && [h("p", `${titleOf(twin)} has ${counted(twin.photos.length, "photo")} already.`), picture(page, twin.photos[0])];
  const answer = twin ? await ask("Is this the same visit?", question, { join: "Join them", apart: "Keep them apart" }) : "apart";
  if (answer) await amend(page, answer === "join" ? { merges: { [keyOf(visit)]: keyOf(twin) } } : changes);
}

async function nameVisit(page, visit) {
  const patient = await askPatient(page, "Whose sitting is this?", visit.patient ?? "");
  if (patient) await giveVisit(page, visit, patient, { patients: { [keyOf(visit)]: patient } });
}

async function mergeVisit(page, visit, others) {
  const other = choice(Object.fromEntries(others.map((own) => [keyOf(own), titleOf(own)])), {});
  if (await ask("Join this sitting to another", field("Sitting", other), { save: "Join them" })) await amend(page, { merges: { [keyOf(visit)]: other.value } });
}

async function sayMirrors(page, visit) {
  let mirror = visit.mirror ?? page.project.options.mirror ?? [];
  if (await ask(titleOf(visit), mirrorBoxes(mirror, (views) => { mirror = views; }), { save: "Save" })) await amend(page, { mirrors: { [keyOf(visit)]: mirror } });
}

async function describePatient(page, visit) {
  const { name = visit.patient, number = "", born = "" } = visit.details ?? {};
  const inputs = { name: h("input", { value: name, required: "", maxlength: 100 }), number: h("input", { value: number, maxlength: 64 }), born: h("input", { type: "date", value: born }) };
  const fields = [field("Name", inputs.name, "For all their visits."), field("Patient number", inputs.number), field("Date of birth", inputs.born)];
  const answer = await ask(visit.patient, fields, { save: "Save", delete: "Delete the patient" });
  const theirs = counted(page.project.result.visits.filter((own) => own.folder === visit.folder).length, "visit");
  if (answer === "save") await amend(page, { details: { [visit.folder]: Object.fromEntries(Object.entries(inputs).map(([key, input]) => [key, input.value])) } });
  else if (answer && await ask(`Delete ${visit.patient}?`, h("p", `The photos and sheets of ${theirs} go.`), { delete: "Delete" })) await amend(page, { deleted: [visit.folder] });
}

function downloads(page, visit) {
  const exported = (format) => `/api${page.path}/records/export?${new URLSearchParams({ folder: visit.folder, visit: visit.name, format })}`;
  return h(".row",
    download("Download the sheet", `${page.file(`${keyOf(visit)}/sheet.pdf`)}?download=true`),
    download("As JPEG", `${page.file(`${keyOf(visit)}/sheet.jpg`)}?download=true`),
    visit.patient && [
      visit.photos.some((photo) => photo.shown && !photo.doubt) && [download("Export the photos", exported("jpeg")), download("As DICOM", exported("dicom"))],
      link("Progress", page.file(`${visit.folder}/progress.html`))]);
}

export function visitView(page, visit, isFirst) {
  const further = [...new Set(["review", ...visit.photos.map(placeOf)])].filter((view) => !SHEET.includes(view));
  const sameDay = page.project.result.visits.filter((other) => other !== visit && dayOf(other) === dayOf(visit));
  const doubted = visit.photos.filter((photo) => photo.doubt && placeOf(photo) !== "discarded");
  const doubts = doubted.map((photo) => h(".notice.row", picture(page, photo), h("span", `${photo.doubt}, so it may be another patient's.`),
    button("It is this patient's", () => amend(page, { confirmed: [photo.id] })), button("It is someone else's", () => givePhoto(page, photo))));
  const { proposed } = visit;
  const opened = page.draft.opened ??= {};
  const onclick = ({ target }) => { opened[keyOf(visit)] = !target.closest("details").open; };
  return h("details.visit", { open: (opened[keyOf(visit)] ?? (isFirst || !visit.patient || doubts.length)) ? "" : null },
    h("summary", { onclick }, titleOf(visit)),
    doubts,
    h(".row",
      proposed && button(`It is ${`${proposed.name} ${proposed.number}`.trim()}`, () => giveVisit(page, visit, proposed.name, { accepted: [keyOf(visit)] }), ".primary"),
      button(visit.patient ? "Change the patient" : "Name the patient", () => nameVisit(page, visit), visit.patient || proposed ? "" : ".primary"),
      visit.patient && button("Patient's details", () => describePatient(page, visit)),
      sameDay.length > 0 && button("Join to another sitting", () => mergeVisit(page, visit, sameDay)),
      button("Mirror", () => sayMirrors(page, visit))),
    h(".sheet", SHEET.map((view) => view ? slot(page, visit, view) : h(".middle", h("b", visit.patient ?? "Unnamed"), h("span", visit.name)))),
    h(".extras", further.map((view) => slot(page, visit, view))),
    visit.photos.some((photo) => photo.view || photo.stands_in) && downloads(page, visit));
}
