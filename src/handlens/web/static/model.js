// The page of `handlens serve MODEL`.
import { answerCard, preview } from "./answers.js";
import { api, dropZone, inBatches } from "./api.js";
import { field, guarded, h, percent, say, step } from "./dom.js";
import { LABELS } from "./messages.js";

guarded(async () => {
  const { name, classes, score, in_mm: inMm } = await api("GET", "/model");
  const [cards, scale] = [h(".cards"), h("input.figure", { inputmode: "decimal" })];
  const receive = async (files) => {
    const query = new URLSearchParams({ previews: true, ...(scale.value && { px_per_mm: scale.value.replace(",", ".") }) });
    const [rows, refusals] = await inBatches("Looking", `/predict?${query}`, files);
    cards.prepend(...rows.map((row) => answerCard(preview(row), row)));
    say(refusals);
  };
  document.querySelector("main").replaceChildren(
    h(".heading", h("div", h("h1", name), h("p.hint", `Tells apart: ${classes.join(", ")}.`, score && ` Accuracy ${percent(score.accuracy)}.`))),
    step("", "Try photos", "Nothing is kept.",
      inMm && field(LABELS.px_per_mm, scale, "This model knows sizes in mm."),
      dropZone("Drop photos, folders or a zip here", ["camera", "photos", "folder", "zip"], receive), cards));
})();
