// Building the page. Text is only ever added as text, so no name can become markup.
import { sentence } from "./messages.js";

export { sentence };

// A path of the server's, such as /api/projects, lies under the address of the page.
export const located = (path) => path.replace(/^\//, "./");

export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const properties = rest[0]?.constructor === Object ? rest.shift() : {};
  element.append(...rest.flat(Infinity).filter((child) => child || child === 0));
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), guarded(value));
    else if (name === "value" || name === "checked") element[name] = value ?? "";
    else if ((name === "href" || name === "src") && value) element.setAttribute(name, located(value));
    else if (value || value === "" || value === 0) element.setAttribute(name, value);
  }
  return element;
}

export function guarded(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      showProgress(null);
      say([error.message], true);
    }
  };
}

export function say(lines, isError = false) {
  const box = document.getElementById("message");
  const shown = lines.length > 6 ? [...lines.slice(0, 5), `and ${lines.length - 5} more`] : lines;
  box.className = isError ? "error" : "";
  box.hidden = !lines.length;
  box.replaceChildren(
    h("div", shown.map((line) => h("p", sentence(line)))),
    h("button.quiet", { onclick: () => say([]) }, "Close"),
  );
}

export function showProgress(stage, done, total) {
  const box = document.getElementById("progress");
  const bar = box.querySelector("progress");
  box.hidden = stage === null;
  box.firstChild.textContent = total ? `${stage}: ${done} of ${total}` : `${stage}…`;
  if (total) bar.value = done / total;
  else bar.removeAttribute("value");
}

export const percent = (share) => `${(share < 1 ? Math.min(100 * share, 99.9) : 100).toFixed(1)}%`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const badge = (status) => h(`span.badge.${status}`, status);
export const button = (text, onclick, style = "") => h(`button${style}`, { type: "button", onclick }, text);
export const link = (text, href) => h("a.button", { href, target: "_blank", rel: "noopener" }, text);
export const download = (text, href) => h("a.button", { href, download: "" }, text);
export const notice = (text) => h("p.notice", sentence(text));
export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

export function step(number, title, hint, ...content) {
  return h("section", h("h2", number && h("span.number", number), title), hint && h("p.hint", hint), content);
}

// Give users' names as pairs of value and text: an object would put those like "1" first.
export function choice(options, properties) {
  const pairs = Array.isArray(options) ? options : Object.entries(options);
  return h("select", properties, pairs.map(([value, text]) => h("option", { value }, text)));
}

// A list that acts on what is picked. Keys change a list at once, so then it waits for Enter or Save.
export function actingChoice(options, properties, act) {
  let byKey = false;
  const save = button("Save", () => act(list.value));
  const onkeydown = (event) => {
    byKey = true;
    if (event.key !== "Enter" || save.hidden) return undefined;
    event.preventDefault();
    return act(list.value);
  };
  const onchange = () => (byKey ? (save.hidden = list.value === first) : act(list.value));
  const list = choice(options, { ...properties, onkeydown, onchange, onpointerdown: () => { byKey = false; } });
  const first = list.value;
  save.hidden = true;
  return [list, save];
}

export function table(headings, rows) {
  const body = rows.map((row) => h("tr", row.map((cell) => h("td", cell ?? "–"))));
  return h(".scroll", { tabindex: 0 }, h("table", h("thead", h("tr", headings.map((heading) => h("th", heading)))), h("tbody", body)));
}

// How many of each long list are shown, by the page's address and the list's key.
const unfolded = new Map();

// Show the first of many, and more on demand. What was unfolded stays so after a redraw.
export function gallery(key, style, items, draw, first = 24) {
  const [box, place] = [h(style), `${location.hash} ${key}`];
  let shown = 0;
  const more = button("", () => unfolded.set(place, extend(100)), ".more");
  const extend = (count) => {
    more.before(...items.slice(shown, (shown += count)).map(draw));
    more.textContent = `+${items.length - shown}`;
    more.hidden = shown >= items.length;
    return shown;
  };
  box.append(more);
  extend(unfolded.get(place) ?? first);
  return box;
}

// Resolves to the pressed button's value, or to "" if the dialog is dismissed. Enter never deletes.
export function ask(title, content, buttons) {
  const choices = Object.entries(buttons).map(([value, text]) =>
    h(value === "delete" ? "button.danger" : "button.primary", { value }, text));
  const isRisky = (Object.keys(buttons)[0] ?? "delete") === "delete";
  const cancel = h("button", { value: "", formnovalidate: "", autofocus: isRisky ? "" : null }, choices.length ? "Cancel" : "Close");
  const dialog = h("dialog", { "aria-label": title }, h("form", { method: "dialog" }, h("h2", title), content, h(".row", choices, cancel)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue);
  }));
}

export async function askName(title, value = "") {
  const input = h("input", { value, required: "", maxlength: 100 });
  return (await ask(title, field("Name", input), { save: "Save" })) && input.value.trim();
}
