// Building the page. Text is only ever added as text, so no name can become markup.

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

// The library's messages name options as the command line spells them.
export function sentence(text) {
  const plain = text.replace(/--no-pretrained/g, "no pretrained network (under More options)")
    .replace(/--([a-z][a-z-]+)/g, (_, name) => `“${name.replaceAll("-", " ")}”`);
  return plain[0].toUpperCase() + plain.slice(1) + (/[.!?]$/.test(plain) ? "" : ".");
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

export function choice(options, properties) {
  return h("select", properties, Object.entries(options).map(([value, text]) => h("option", { value }, text)));
}

export function table(headings, rows) {
  const body = rows.map((row) => h("tr", row.map((cell) => h("td", cell ?? "–"))));
  return h(".scroll", { tabindex: 0 }, h("table", h("thead", h("tr", headings.map((heading) => h("th", heading)))), h("tbody", body)));
}

// Show the first of many, and more on demand. `onmore` is told how many are then shown.
export function gallery(style, items, draw, first = 24, onmore = () => {}) {
  const box = h(style);
  let shown = 0;
  const more = button("", () => onmore(extend(100)), ".more");
  const extend = (count) => {
    more.before(...items.slice(shown, (shown += count)).map(draw));
    more.textContent = `+${items.length - shown}`;
    more.hidden = shown >= items.length;
    return shown;
  };
  box.append(more);
  extend(first);
  return box;
}

// Resolves to the pressed button's value, or to "" if the dialog is dismissed.
export function ask(title, content, buttons) {
  const choices = Object.entries(buttons).map(([value, text]) =>
    h(value === "delete" ? "button.danger" : "button.primary", { value }, text));
  const cancel = h("button", { value: "", formnovalidate: "" }, "Cancel");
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
