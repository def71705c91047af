import { form, pickers } from "./api.js";
import { button, counted, download, field, gallery, h, notice, step } from "./dom.js";
import { mirrorBoxes, visitView } from "./visit.js";

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function sorting(page) {
  const { result, photos } = page.project;
  // Only a change is sent, so that a tab which was left open undoes nothing.
  if (!page.draft.isMirrorChanged) page.draft.mirror = page.project.options.mirror ?? [];
  // The field is emptied: the next card is not this patient's unless that is said again.
  const sort = () => page.submit("patient", (patient) => {
    const mirror = page.draft.isMirrorChanged ? page.draft.mirror : null;
    page.draft.isMirrorChanged = false;
    return page.change("POST", "/records", { patient: patient || null, mirror });
  });
  return [
    mirrorBoxes(page.draft.mirror, (mirror) => Object.assign(page.draft, { mirror, isMirrorChanged: true })),
    h(".row.end", field("Patient, if there is only one", page.input("patient")), page.whenIdle(button("Sort", sort, ".primary"), photos.length || result)),
  ];
}

function searched(page, visits) {
  const found = h("div");
  const show = () => {
    const words = plain(page.draft.search ?? "").split(/\s+/);
    const matches = visits.filter((visit) => words.every((word) => plain(`${visit.patient ?? visit.folder} ${visit.details?.number ?? ""} ${visit.name}`).includes(word)));
    found.replaceChildren(matches.length ? gallery("visits", "div", matches, (visit) => visitView(page, visit, visit === matches[0]), 12) : h("p.hint", "No visit matches."));
  };
  const search = page.input("search", { type: "search" });
  search.addEventListener("input", show);
  show();
  return [visits.length > 1 && field("Search by name, number or date", search), found];
}

function draw(page) {
  const { result } = page.project;
  const visits = [...result?.visits ?? []].sort((one, other) => other.name.localeCompare(one.name));
  const sending = (method, path) => (files) => page.change(method, path, form(files));
  const undoing = result?.can_undo && h(".row",
    button("Undo", () => page.change("POST", "/records/undo")),
    result.has_deleted && [h("span", "The deleted patient is erased for good at your next change."), button("Erase now", () => page.change("PATCH", "/records", {}), ".danger")]);
  return [
    step(1, "Add a camera card", "A whole day's card is split into sittings.", page.inbox("Drop photos, folders or a zip here")),
    step(2, "Sort", "", sorting(page)),
    (visits.length > 0 || undoing) && step(3, counted(visits.length, "visit"), "Drag a photo to its right place, or select it for more. Casts and doubtful photos wait under Review.",
      result.notes.filter((note) => !note.includes(".csv")).map(notice),
      undoing,
      visits.some((visit) => !visit.patient) && [h("p.hint", "A table of appointments, with the columns time and patient, proposes the names."), pickers(["table"], sending("POST", "/records/appointments"))],
      visits.length > 0 && searched(page, visits),
      h(".row", download("Download the manifest", page.file("manifest.csv")), pickers(["logo"], sending("PUT", "/records/logo")),
        result.has_logo && button("Remove the logo", () => page.change("DELETE", "/records/logo"))),
      h("p.hint", "The sorted photos are in ", h("code", result.folder))),
  ];
}

export default { title: "Orthodontic records", purpose: "A camera card in; finished photos, sheets and progress pages out.", firstName: "My clinic", draw };
