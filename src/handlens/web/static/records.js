import { droppable } from "./api.js";
import { ask, askName, button, choice, counted, download, field, gallery, h, link, notice, step } from "./dom.js";

const SHEET = ["face-profile-right", "face-front", "face-front-smile", "intraoral-upper", null, "intraoral-lower", "intraoral-right", "intraoral-front", "intraoral-left"];
const FURTHER = [
  "face-profile-left", "face-profile-right-smile", "face-profile-left-smile", "face-three-quarter-right", "face-three-quarter-left",
  "face-three-quarter-smile-right", "face-three-quarter-smile-left", "cast-front", "cast-right", "cast-left", "cast-upper", "cast-lower", "review", "discarded",
];
const MIRRORS = { "Upper arch": ["intraoral-upper"], "Lower arch": ["intraoral-lower"], "Both sides": ["intraoral-left", "intraoral-right"] };
const DRAGGED = "application/x-handlens-photo";

const inWords = (view) => view[0].toUpperCase() + view.slice(1).replaceAll("-", " ");
const placeOf = (photo) => photo.view ?? photo.file.split("/").at(-2);

// A photo that is given a view which has one already becomes its retake: the other may be right.
const move = (page, photo, view) => page.change("PATCH", "/records", { views: { [photo.id]: view } });

function tile(page, photo) {
  const open = async () => {
    const views = Object.fromEntries([...SHEET.filter(Boolean), ...FURTHER].map((name) => [name, inWords(name)]));
    const view = choice(views, { value: photo.view ?? (photo.status === "unsure" ? photo.suggested : "review") });
    if (await ask("Which view is this?", [picture(), field("View", view)], { save: "Save" })) await move(page, photo, view.value);
  };
  const picture = () => h("img", { src: `/api${page.path}/records/${photo.id}/thumbnail`, alt: "", loading: "lazy", draggable: "false" });
  const ondragstart = (event) => event.dataTransfer.setData(DRAGGED, photo.id);
  const onkeydown = (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), open());
  return h(".tile", { role: "button", tabindex: 0, draggable: "true", "aria-label": `${inWords(placeOf(photo))}: change view`, onclick: open, ondragstart, onkeydown }, picture());
}

function slot(page, visit, view) {
  const photos = visit.photos.filter((photo) => placeOf(photo) === view).sort((one, other) => other.shown - one.shown);
  const box = h("figure.slot", { "data-view": view },
    h("div", photos.length ? photos.map((photo) => tile(page, photo)) : h("span", view === "review" ? "Nothing" : "Missing")),
    h("figcaption", inWords(view)));
  return droppable(box, DRAGGED, async (transfer) => {
    const photo = visit.photos.find((candidate) => candidate.id === transfer.getData(DRAGGED));
    if (photo && placeOf(photo) !== view) await move(page, photo, view);
  });
}

function visitView(page, visit, at) {
  const folder = `${visit.folder}/${visit.name}`;
  const name = async () => {
    const patient = await askName("Whose sitting is this?", visit.patient ?? "");
    if (patient) await page.change("PATCH", "/records", { patients: { [folder]: patient } });
  };
  const others = [...new Set(["review", ...visit.photos.map(placeOf)])].filter((view) => !SHEET.includes(view));
  const middle = h(".middle", h("b", visit.patient ?? "Unnamed"), h("span", visit.name));
  return h("details.visit", { open: at === 0 || !visit.patient ? "" : null },
    h("summary", `${visit.patient ?? visit.folder}, ${visit.name}`),
    h(".row",
      visit.patient ? button("Change the patient", name) : button("Name the patient", name, ".primary"),
      visit.photos.some((photo) => photo.view) && [
        download("Download the sheet", `${page.file(`${folder}/sheet.pdf`)}?download=true`),
        download("As JPEG", `${page.file(`${folder}/sheet.jpg`)}?download=true`),
        visit.patient && link("Progress", page.file(`${visit.folder}/progress.html`))]),
    h(".sheet", SHEET.map((view) => view ? slot(page, visit, view) : middle)),
    h(".extras", others.map((view) => slot(page, visit, view))));
}

function draw(page) {
  const { result, photos } = page.project;
  // Only a change is sent, so that a tab which was left open undoes nothing.
  if (!page.draft.isMirrorChanged) page.draft.mirror = page.project.options.mirror ?? [];
  const mirrors = Object.entries(MIRRORS).map(([text, views]) => {
    const onchange = ({ target }) => {
      page.draft.mirror = [...page.draft.mirror.filter((view) => !views.includes(view)), ...(target.checked ? views : [])];
      page.draft.isMirrorChanged = true;
    };
    return h("label.check", h("input", { type: "checkbox", checked: page.draft.mirror.includes(views[0]), onchange }), text);
  });
  const options = () => {
    const patient = page.value("patient");
    page.draft.patient = ""; // the next card is not theirs unless that is said again
    const mirror = page.draft.isMirrorChanged ? page.draft.mirror : null;
    page.draft.isMirrorChanged = false;
    return { patient, mirror };
  };
  const visits = [...result?.visits ?? []].sort((one, other) => other.name.localeCompare(one.name));
  return [
    step(1, "Add a camera card", "A whole day's card is split into sittings.", page.inbox("Drop photos, folders or a zip here")),
    step(2, "Sort", "",
      h("fieldset", h("legend", "Shot in a mirror, and so flipped on the sheet"), h(".row", mirrors)),
      h(".row.end", field("Patient, if there is only one", page.input("patient")), page.start("Sort", "/records", options, photos.length || result))),
    visits.length > 0 && step(3, counted(visits.length, "visit"), "Drag a photo to its right place, or select it. Casts and doubtful photos wait under Review.",
      result.notes.filter((note) => !note.includes("sittings.csv")).map(notice),
      gallery("div", visits, (visit) => visitView(page, visit, visits.indexOf(visit)), 12),
      h(".row", download("Download the manifest", page.file("manifest.csv"))),
      h("p.hint", "The sorted photos are in ", h("code", result.folder))),
  ];
}

export default { title: "Orthodontic records", purpose: "A camera card in; sorted views, sheets and progress pages out.", firstName: "My clinic", draw };
