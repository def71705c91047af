// A card for one answer.
import { badge, h, percent, sentence } from "./dom.js";

export function answerCard(picture, row, ...extra) {
  const named = row.status === "ok" || row.status === "unsure";
  return h("article.card", picture, h("div",
    h("h3", named ? row.label : "No answer", " ", badge(row.status)),
    h("p.hint", named && `${percent(row.confidence)} confident. `, row.reason && sentence(row.reason)),
    h("small", row.path),
    extra));
}

// The picture in a row that was asked for with previews.
export const preview = (row) => row.preview && h("img", { src: row.preview, alt: row.path });
