// The Faces tab: enrolling, and identifying.
import { preview } from "./answers.js";
import { api, dropZone, form, inBatches } from "./api.js";
import { ask, askName, badge, button, counted, field, gallery, h, notice, percent, say, sentence, step } from "./dom.js";
import { LABELS } from "./messages.js";

function personCard(page, name, photos) {
  const remove = (query) => page.change("DELETE", `/people?${new URLSearchParams({ name, ...query })}`);
  const removePerson = async () => {
    const warning = h("p", "Their face pictures, and all that was learnt from them, are erased from the gallery.");
    if (await ask(`Remove ${name}?`, warning, { delete: "Remove" })) await remove();
  };
  const rename = async () => {
    const wanted = await askName("Rename person", name);
    if (wanted) await page.change("PATCH", "/people", { name, new_name: wanted });
  };
  const thumbnail = ({ id, picture, questioned }) => {
    const crop = () => h("img", { src: picture, alt: `${questioned ? "A questioned" : "A"} photo of ${name}` });
    const open = async () => await ask(name, crop(), { delete: "Remove this photo" }) && remove({ photo: id });
    return button([crop(), questioned && badge("check")], open);
  };
  const doubts = photos.filter(({ questioned }) => questioned).length;
  return h("article.class", { "aria-label": name },
    h(".between", h("h3", name), h("small", counted(photos.length, "photo"))),
    gallery(`person ${name}`, ".thumbs.ticks", photos.toSorted((one, other) => other.questioned - one.questioned), thumbnail, 11),
    doubts > 0 && notice(`Unlike the others: ${counted(doubts, "photo")}. Press any that shows someone else, and remove it`),
    h(".row", button("Rename", rename, ".quiet"), button("Remove", removePerson, ".quiet")));
}

function matchCard(row, isOutdated) {
  const isNamed = row.status === "ok";
  const others = row.candidates.slice(1).map((other) => `${other.name} ${percent(other.confidence)}`);
  return h("article.card", preview(row), h("div",
    h("h3", isNamed ? row.label : "Not named", " ", badge(row.status), isOutdated && [" ", badge("outdated")]),
    h("p.hint", isNamed ? [`${percent(row.confidence)} confident.`, others.length > 0 && ` Or: ${others.join(", ")}`] : sentence(row.reason)),
    !isNamed && row.candidates.length > 0 && h("p", `Unconfirmed leads: ${row.candidates.map(({ name }) => name).join(", ")}`),
    h("small", row.path)));
}

async function draw(page) {
  const photos = await api("GET", `${page.path}/people`);
  const people = [...Map.groupBy(photos, ({ name }) => name)].sort(([one], [other]) => one.localeCompare(other));
  const enrol = (files) => page.submit("name", (name) =>
    page.change("POST", "/people", form(files, { name: name?.trim(), crops: page.draft.crops, pretrained: String(page.draft.pretrained ?? true) })));
  // Answers stay on the page, and know which gallery gave them.
  const version = photos.map(({ id, name }) => id + name).join();
  const answers = page.draft.answers ??= [];
  const cards = h("div");
  const show = () => cards.replaceChildren(gallery("matches", ".cards", answers, (row) => matchCard(row, row.version !== version)));
  const identify = async (files) => {
    const [rows, refusals] = await inBatches("Looking", `${page.path}/identify?previews=true&crops=${Boolean(page.draft.crops)}`, files);
    answers.unshift(...rows.map((row) => ({ ...row, version })));
    show();
    say(refusals);
  };
  show();
  return [
    step(1, "Enrol people who have agreed to it", "Only a small grey crop of each face is kept. Five frontal photos a person work well.",
      field(LABELS.name, page.input("name", { maxlength: 100 }), "Leave it empty for folders or a zip with a folder for each person."),
      dropZone("Then drop their photos here", ["camera", "photos", "folder", "zip"], enrol),
      h(".row", page.check("crops"), page.check("pretrained", "Use the pretrained network (one download of 88 MB)", true)),
      gallery("people", ".classes", people, ([name, theirs]) => personCard(page, name, theirs))),
    step(2, "Identify", people.length ? "These photos are not kept." : "Enrol someone first.", people.length > 0 && [
      notice("A match is a lead for a person to check, never proof"),
      dropZone("Drop photos or face crops here", ["camera", "photos"], identify), cards]),
  ];
}

export default { title: "Faces", purpose: "Suggest which enrolled person a picture shows, even a tiny one.", firstName: "My gallery", draw };
