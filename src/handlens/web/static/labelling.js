// Labelling a classifier's unsorted photos: by cluster, by suggestion, and by guess.
import { api, dropZone, upload } from "./api.js";
import { askName, badge, button, choice, counted, gallery, h, percent, step } from "./dom.js";

const [NEW, PASS] = ["+", "-"]; // in a list of classes, each class's value starts with "="
const send = (page, labels) => page.change("POST", "/labels", labels);
const look = (page, notes) => page.change("POST", "/labelling", { pretrained: page.draft.pretrained ?? true }, notes);

// One card for each suggestion. `decided` maps a photo to a value of its list, and outlasts a redraw.
function roundView(page, next, photos) {
  const decided = page.draft.decided ??= new Map();
  const classes = () => [...new Set([...page.project.classes, ...[...decided.values()].filter((value) => value[0] === "=").map((value) => value.slice(1))])];
  const hasGuess = (row) => row.label !== null && !row.check;
  const box = h(".round");
  const save = async () => {
    const labels = { given: {}, accepted: {}, passed: [] };
    for (const row of next) {
      const value = decided.get(row.id);
      if (value === PASS) labels.passed.push(row.id);
      else if (value) labels.given[row.id] = value.slice(1);
      else if (hasGuess(row)) labels.accepted[row.id] = row.label;
    }
    page.draft.keyboard = box.contains(document.activeElement);
    await send(page, labels);
    decided.clear();
  };
  const decide = async (at, wanted) => {
    const name = wanted === NEW && await askName("New class");
    const value = wanted === NEW ? name && `=${name}` : wanted;
    if (value) decided.set(next[at].id, value);
    else if (wanted !== NEW) decided.delete(next[at].id);
    fill();
    box.children[value ? Math.min(at + 1, next.length - 1) : at].focus();
  };
  const card = (row, at) => {
    const options = [["", hasGuess(row) ? "As guessed" : "Which class?"],
      ...classes().map((name, place) => [`=${name}`, place < 9 ? `${place + 1}: ${name}` : name]), [NEW, "N: a new class…"], [PASS, "S: cannot tell"]];
    const list = choice(options, { value: decided.get(row.id), tabindex: -1, "aria-label": `Label of ${photos.get(row.id).name}`, onchange: () => decide(at, list.value) });
    const onkeydown = async (event) => {
      if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey || event.altKey) return;
      const name = /^[1-9]$/.test(event.key) && classes()[event.key - 1];
      const accepted = decided.get(row.id) ?? (hasGuess(row) && `=${row.label}`);
      const value = name ? `=${name}` : { n: NEW, s: PASS, enter: accepted }[event.key.toLowerCase()];
      const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (value || move) event.preventDefault();
      if (move) box.children[at + move]?.focus();
      if (value) await decide(at, value);
      if (value && next.every(({ id }) => decided.has(id)) && at === next.length - 1) await save();
    };
    return h(decided.has(row.id) ? "article.suggested.decided" : "article.suggested", { tabindex: 0, "aria-label": photos.get(row.id).name, onkeydown },
      page.enlargeable(photos.get(row.id)), row.check && badge("check"),
      h("p.guess", hasGuess(row) && [h("b", `${row.label}?`), ` ${percent(row.confidence)}`]), list);
  };
  const fill = () => box.replaceChildren(...next.map(card));
  fill();
  if (page.draft.keyboard) setTimeout(() => box.firstChild.focus());
  page.draft.keyboard = false;
  return [
    h("h3", "Label these next"),
    h("p.hint", "They teach it most. On a card, Enter accepts the guess, and a number picks a class. A check photo shows no guess, which keeps the score fair."),
    box,
    h(".row", button(next.some(hasGuess) ? "Save, accepting the other guesses" : "Save these", save, ".primary")),
  ];
}

// Photos that can be labelled together. Pressing one leaves it out; only those in sight are labelled.
function bulkView(page, key, title, ids, { photos, copies }, controls) {
  const leftOut = page.draft.leftOut ??= new Set();
  const thumbnail = (id) => {
    const toggle = ({ currentTarget }) => { currentTarget.ariaPressed = leftOut.delete(id) || !leftOut.add(id); };
    return h("button", { type: "button", "data-id": id, "aria-pressed": String(!leftOut.has(id)), onclick: toggle }, page.picture(photos.get(id)), copies.has(id) && badge("copy"));
  };
  const thumbs = gallery(key, ".thumbs.ticks", ids, thumbnail, 11);
  const label = (name) => {
    const ticked = [...thumbs.querySelectorAll("[aria-pressed=true]")];
    return send(page, { accepted: Object.fromEntries(ticked.map(({ dataset }) => [dataset.id, name])) });
  };
  return h("article.class", { "aria-label": title }, h(".between", h("h3", title), h("small", counted(ids.length, "photo"))), thumbs, controls(label));
}

function clusterView(page, title, ids, context) {
  const field = `name of ${ids[0]}`;
  return bulkView(page, title, title, ids, context, (label) => {
    const onsubmit = (event) => {
      event.preventDefault();
      return page.submit(field, label);
    };
    return h("form.row", { onsubmit }, page.input(field, { "aria-label": `Class of ${title}`, placeholder: "Their class", list: "classes", required: "", maxlength: 100 }), h("button", "Name these"));
  });
}

function guessView(page, { label: name, photos }, context) {
  return bulkView(page, `guessed ${name}`, `Guessed as ${name}`, photos, context, (label) => h(".row", button("Accept these", () => label(name))));
}

function folded(title, hint, isOpen, cards) {
  return cards.length > 0 && h("details", { open: isOpen ? "" : null }, h("summary", title), h("p.hint", hint), h(".classes", cards));
}

async function sortingView(page, pooled) {
  const state = await api("GET", `${page.path}/labelling`);
  if (!state) return h(".row", page.whenIdle(button("Find the look-alikes", () => look(page), ".primary")));
  const context = { photos: new Map(page.project.photos.map((photo) => [photo.id, photo])), copies: new Set(state.copies) };
  const ticking = "Press a photo to leave it out. Only the photos in sight are labelled.";
  const passed = pooled.filter(({ origin }) => origin === "passed").map(({ id }) => id);
  return [
    h("div", { role: "status" }, state.progress.in_words.map((line) => h("p", line))),
    h("datalist", { id: "classes" }, page.project.classes.map((value) => h("option", { value }))),
    folded("Clusters of look-alikes", ticking, !state.progress.labelled, [
      ...state.clusters.map((ids, at) => clusterView(page, `Cluster ${at + 1}`, ids, context)),
      ...[["Odd ones", state.odd], ["Could not be told", passed]].filter(([, ids]) => ids.length).map(([title, ids]) => clusterView(page, title, ids, context))]),
    state.next.length > 0 && roundView(page, state.next, context.photos),
    folded("The guesses, surest first", ticking, false, state.guesses.map((guess) => guessView(page, guess, context))),
  ];
}

export async function labellingStep(page) {
  const pooled = page.project.photos.filter(({ origin }) => origin);
  const waiting = pooled.filter(({ label }) => !label);
  const receive = async (files) => {
    const notes = await upload(page.project, files, { unsorted: true }).finally(() => page.redraw());
    await look(page, notes);
  };
  return step("", "No labels yet?", pooled.length ? `${counted(waiting.length, "photo")} of ${pooled.length.toLocaleString("en")} still to label.` : "Drop everything here. It sorts the photos into look-alikes, and asks only for the labels that it needs.",
    dropZone("Drop unsorted photos, folders or a zip here", ["unsorted", "unsortedFolder"], receive),
    pooled.some(({ origin }) => origin !== "asked") && await sortingView(page, pooled),
    waiting.length > 0 && h("details", h("summary", "All unsorted photos"), page.thumbnails("unsorted", waiting)));
}
