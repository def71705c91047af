import { answerCard, preview } from "./answers.js";
import { dropZone, form, inBatches } from "./api.js";
import { ask, button, field, h, notice, percent, step, table } from "./dom.js";

function draw(page) {
  const people = Object.entries(page.project.result?.people ?? {});
  const enrol = async (files) => {
    const name = page.value("name");
    page.draft.name = "";
    await page.change("POST", "/people", form(files, { name }));
  };
  const remove = async (name) => {
    const warning = h("p", "Their face pictures, and all that was learnt from them, are erased.");
    if (await ask(`Remove ${name}?`, warning, { delete: "Remove" })) await page.change("DELETE", `/people?name=${encodeURIComponent(name)}`);
  };
  const cards = h(".cards");
  const identify = async (files) => {
    const [rows] = await inBatches("Looking", `${page.path}/identify`, files);
    cards.prepend(...rows.map((row, at) => {
      const others = row.candidates.slice(1).map((other) => `${other.name} ${percent(other.confidence)}`);
      return answerCard(preview(row), row, row.status !== "unfamiliar" && others.length > 0 && h("p.hint", `Or: ${others.join(", ")}`));
    }));
  };
  return [
    step(1, "Enrol people who have agreed to it", "Only a small grey crop of each face is kept. Five frontal photos a person work well.",
      field("Name", page.input("name", { maxlength: 100 }), "Leave it empty for folders or a zip with a folder for each person."),
      dropZone("Then drop their photos here", ["camera", "photos", "folder", "zip"], enrol),
      people.length > 0 && table(["Person", "Photos", ""], people.map(([name, count]) => [name, count, button("Remove", () => remove(name), ".quiet")]))),
    step(2, "Identify", people.length ? "These photos are not kept." : "Enrol someone first.", people.length > 0 && [
      notice("A match is a lead for a person to check, never proof"),
      dropZone("Drop photos or face crops here", ["camera", "photos"], identify), cards]),
  ];
}

export default { title: "Faces", purpose: "Suggest which enrolled person a picture shows, even a tiny one.", firstName: "My gallery", draw };
