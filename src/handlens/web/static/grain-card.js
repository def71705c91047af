// One tray's card, and the dialog in which a person says what a thing on it is.
import { api } from "./api.js";
import { badge, button, counted, h, percent, sentence } from "./dom.js";
import { teach } from "./teaching.js";

// As on the overlay.
const COLOURS = { whole: "#00be78", broken: "#ff6e00", chalky: "#5ac8ff", discoloured: "#ffe128", foreign: "#f0141e", background: "#825adc" };

async function correct(page, row, measure) {
  const path = `${page.path}/photos/${row.id}/corrections`;
  const { corrections } = await api("GET", path);
  let name = "foreign";
  const picture = h("img", { src: page.file(row.overlay), alt: "The overlay. Press a thing to rename it.", draggable: "false" });
  const stage = h(".stage");
  const status = h("p", { role: "status" });
  const dot = (correction) => {
    const remove = () => {
      corrections.splice(corrections.indexOf(correction), 1);
      draw();
    };
    const element = h("button.dot", { type: "button", "aria-label": `Take back ${correction.name}`, onclick: remove });
    const down = correction.down * picture.naturalWidth / picture.naturalHeight;
    Object.assign(element.style, { left: `${100 * correction.across}%`, top: `${100 * down}%`, background: COLOURS[correction.name] });
    return element;
  };
  const draw = () => {
    stage.replaceChildren(picture, ...corrections.map(dot));
    status.textContent = `Choose a name, and press each thing that should have it. Press a dot to take it back. Things that look the same follow, in every photo. ${counted(corrections.length, "correction")} here.`;
  };
  picture.addEventListener("click", ({ clientX, clientY }) => {
    const { left, top, width } = picture.getBoundingClientRect();
    corrections.push({ across: Math.max(clientX - left, 0) / width, down: Math.max(clientY - top, 0) / width, name });
    draw();
  });
  const names = Object.entries(COLOURS).map(([own, colour]) => {
    const label = h("label.check.brush", h("input", { type: "radio", name: "name", checked: own === name, onchange: () => { name = own; } }), own);
    label.style.borderColor = colour;
    return label;
  });
  const zoom = h("input", { type: "range", min: 1, max: 8, step: 0.5, value: 1, oninput: ({ target }) => stage.style.setProperty("--zoom", target.value) });
  const dialog = h("dialog.painter", { "aria-label": "Correct the things" }, h("h2", "Correct the things"), h(".row", names, h("label.check", "Zoom", zoom)), h(".easel", stage), status,
    h(".row", button("Keep, and measure again", () => dialog.close("keep"), ".primary"), button("Cancel", () => dialog.close())));
  await picture.decode();
  stage.style.setProperty("--ratio", picture.naturalWidth / picture.naturalHeight);
  draw();
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  if (dialog.returnValue !== "keep") return;
  await page.change("PUT", `/photos/${row.id}/corrections`, { corrections });
  await measure();
}

export function trayCard(page, row, measure) {
  const overlay = row.overlay && page.file(row.overlay);
  const isKept = !page.project.job?.running && page.project.photos.some(({ id }) => id === row.id);
  const isCounted = row.count !== null;
  const correcting = isKept && isCounted && overlay && (() => correct(page, row, measure));
  const picture = overlay && h("img", { src: overlay, alt: `Grains in ${row.path}`, loading: "lazy" });
  const scale = row.scale ? `${Number(row.px_per_mm.toPrecision(4))} pixels per mm (${row.scale})` : "no scale";
  return h("article.card.wide",
    picture && (correcting ? button(picture, correcting, ".picture") : h("a", { href: overlay, target: "_blank" }, picture)),
    h("div",
      h("h3", isCounted ? [counted(row.count, "grain"), row.broken_share !== null && `, ${percent(row.broken_share)} broken`] : "Not counted", " ", badge(row.status)),
      isCounted && h("p", `${row.foreign} foreign · ${scale}`),
      row.reason && h("p.hint", sentence(row.reason)),
      h("small", row.path),
      isKept && h(".row", correcting && button("Correct", correcting), button("Teach on this photo", () => teach(page, "grain", measure, row.id)))));
}
