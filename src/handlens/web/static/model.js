// The page of `handlens serve MODEL`.
import { answerCard, localPicture } from "./answers.js";
import { api, dropZone, inBatches } from "./api.js";
import { guarded, h, percent, step } from "./dom.js";

guarded(async () => {
  const { name, classes, score } = await api("GET", "/model");
  const cards = h(".cards");
  const receive = async (files) => {
    const rows = await inBatches("Looking", "/predict", files);
    cards.prepend(...rows.map((row, at) => answerCard(localPicture(files[at]), row)));
  };
  document.querySelector("main").replaceChildren(
    h(".heading", h("div", h("h1", name), h("p.hint", `Tells apart: ${classes.join(", ")}.`, score && ` Accuracy ${percent(score.accuracy)}.`))),
    step("", "Try photos", "Nothing is kept.", dropZone("Drop photos here", ["camera", "photos"], receive), cards));
})();
