// What training a classifier found.
import { actingChoice, button, download, h, link, notice, percent, table } from "./dom.js";

export const trainingOptions = (page) => ({
  preset: page.draft.preset,
  pretrained: page.draft.pretrained,
  groups: page.value("groups"),
  catch: page.draft.catch,
  recall: 1 - (page.value("missed") ?? 1) / 100,
});
const train = (page, more) => page.change("POST", "/train", { ...trainingOptions(page), ...more });
const withOthers = ({ message, count }) => (count > 1 ? `${message} (And ${count - 1} more like this.)` : message);

function suggestionView(page, suggestion) {
  const accept = () => {
    page.draft.groups = suggestion.pattern;
    return train(page);
  };
  return [notice(withOthers(suggestion)), suggestion.pattern && h(".row", button("Group them by name, and train again", accept))];
}

function portableView(page, { portable, score }) {
  if (!portable) return h(".row", page.whenIdle(button("Make an ONNX file, for other programs", () => train(page, { portable: true }))));
  const scores = score ? `, and scored ${percent(portable.accuracy)} where the full model scored ${percent(score.accuracy)}` : "";
  return h(".row", download("Download the ONNX file", page.file(portable.file)), h("p.hint", `It uses the pretrained network alone${scores}.`));
}

function doubtsView(page, doubted) {
  const photos = new Map(page.project.photos.filter(({ label }) => label).map((photo) => [photo.id, photo]));
  const cards = doubted.filter(({ id }) => photos.has(id)).map(({ id, said }) => {
    const photo = photos.get(id);
    const relabel = (label) => page.change("PATCH", `/photos/${id}`, { label });
    const classes = actingChoice(page.project.classes.map((name) => [name, name]), { value: photo.label, "aria-label": `Class of ${photo.name}` }, relabel);
    return h("article.card", page.enlargeable(photo), h("div", h("p", "Looks like ", h("b", said)), h(".row", classes)));
  });
  return cards.length > 0 && [h("h3", "Check these labels"), h("p.hint", "The model disagreed. If it is right, correct the class and train again."), h(".cards", cards)];
}

export function scoreView(page, result) {
  const { score, withheld, findings, suggestions = [], doubted, detail } = result;
  const model = download("Download the model", page.file("model.lens"));
  const checks = [
    findings.filter((finding) => finding.kind !== "suspect-label").map((finding) => notice(withOthers(finding))),
    suggestions.map((suggestion) => suggestionView(page, suggestion))];
  if (!score) return [notice(`No score: ${withheld}`), h(".row", model), portableView(page, result), checks];
  const { steadiness } = score;
  return [
    h(".score",
      h("div", h("p.big", percent(score.accuracy)),
        h("p", `right on ${score.n} photos it had not seen; likely ${score.interval.map(percent).join(" to ")}.`),
        score.method.includes("check photos") && h("p.hint", "Only the check photos count, since suggested photos and accepted guesses are no fair test."),
        steadiness && h("p.hint", `In other light or saved again as JPEG, ${percent(steadiness.accuracy)} of ${steadiness.n} trial photos were right, against ${percent(steadiness.unchanged_accuracy)} unchanged.`),
        detail && h("p.hint", detail),
        result.catch?.map((line) => h("p", line)),
        h(".row", link("Read the report", page.file("report.html")), model, download("Download CSV", page.file("held-out.csv"))),
        portableView(page, result)),
      table(["Class", "Photos", "Found"], Object.entries(score.per_class).map(([name, figures]) => [name, figures.n, figures.n ? percent(figures.recall) : null]))),
    checks,
    doubtsView(page, doubted),
  ];
}
