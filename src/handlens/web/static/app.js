// The tabs, and the choice of project.
import { api, finished } from "./api.js";
import classifier from "./classifier.js";
import { ask, askName, button, choice, guarded, h, say } from "./dom.js";
import faces from "./faces.js";
import grains from "./grains.js";
import leaves from "./leaves.js";
import { Page } from "./page.js";
import records from "./records.js";

const TOOLS = { classifier, leaf: leaves, grain: grains, ortho: records, face: faces };
const main = document.querySelector("main");
const followed = new Set();
let drawing = 0;
let underWay = 0;

// `change` may be a promise, of whether it started a job. The page is busy until both have ended.
async function redraw(change = false) {
  main.ariaBusy = ++underWay > 0;
  try {
    await draw(await change);
  } finally {
    main.ariaBusy = --underWay > 0;
  }
}

async function draw(jobStarted) {
  const turn = ++drawing;
  const [, asked, id] = location.hash.split("/");
  const kind = Object.hasOwn(TOOLS, asked) ? asked : "classifier";
  const tool = TOOLS[kind];
  const [projects, deleted] = await Promise.all([api("GET", "/projects"), api("GET", "/projects?deleted=true")]);
  if (turn !== drawing) return;
  const ofKind = projects.filter((project) => project.kind === kind);
  if (!ofKind.length) ofKind.push(await api("POST", "/projects", { name: tool.firstName, kind }));
  // A tab comes back to the project that it last showed, whatever has been made since.
  const known = (wanted) => ofKind.find((project) => project.id === wanted);
  const chosen = known(id) ?? known(localStorage.getItem(kind)) ?? ofKind.at(-1);
  if (turn !== drawing) return;
  localStorage.setItem(kind, chosen.id);
  history.replaceState(null, "", `#/${kind}/${chosen.id}`);
  const page = new Page(await api("GET", `/projects/${chosen.id}`), projects, redraw);
  const content = await tool.draw(page);
  if (turn === drawing) show(kind, [heading(tool, page, ofKind, deleted.findLast((project) => project.kind === kind)), content]);
  if ((jobStarted || page.project.job?.running) && !followed.has(chosen.id)) {
    followed.add(chosen.id);
    await finished(chosen).finally(() => {
      followed.delete(chosen.id);
      for (const control of main.querySelectorAll(".waiting")) control.disabled = false;
    });
    await redraw();
  }
}

// Keyboard users stay where they were, and what was unfolded stays so.
function show(kind, content) {
  const controls = () => [...main.querySelectorAll("a, button, input, select, summary, [role=button]")];
  const name = (control) => `${control.tagName} ${control.name} ${control.ariaLabel ?? control.textContent}`;
  const active = main.contains(document.activeElement) ? document.activeElement : null;
  const alike = () => controls().filter((control) => name(control) === name(active));
  const place = active && alike().indexOf(active);
  const folds = new Map([...main.querySelectorAll("details")].map((details) => [details.firstChild.textContent, details.open]));
  main.replaceChildren(h("div", content));
  for (const details of main.querySelectorAll("details")) details.open = folds.get(details.firstChild.textContent) ?? details.open;
  if (active) alike()[place]?.focus({ preventScroll: true });
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#/${kind}` ? "page" : null;
}

function heading(tool, page, projects, deleted) {
  const { id, name, kind, undo } = page.project;
  const open = (other) => { location.hash = `#/${kind}/${other}`; };
  const create = async () => {
    const wanted = await askName("New project");
    if (wanted) open((await api("POST", "/projects", { name: wanted, kind })).id);
  };
  const rename = async () => {
    const wanted = await askName("Rename project", name);
    if (wanted) await page.change("PATCH", "", { name: wanted });
  };
  const remove = async () => {
    const warning = h("p", "Its copies of your photos, and all its results, are deleted. You can undo that for ten minutes.");
    if (await ask(`Delete “${name}”?`, warning, { delete: "Delete" })) await page.change("DELETE", "?undoable=true");
  };
  const restore = async () => open((await api("POST", `/projects/${deleted.id}/restore`)).id);
  const names = projects.map((project) => [project.id, project.name]);
  return h(".heading",
    h("div", h("h1", tool.title), h("p.hint", tool.purpose)),
    h(".row",
      choice(names, { value: id, "aria-label": "Project", onchange: ({ target }) => open(target.value) }),
      button("New", create, ".quiet"), button("Rename", rename, ".quiet"), button("Delete", remove, ".quiet")),
    (undo || deleted) && h(".row",
      undo && button(`Undo ${undo}`, () => page.change("POST", "/undo")),
      deleted && button("Undo deleting a project", restore)));
}

// A file that misses its target must not replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
addEventListener("hashchange", guarded(() => {
  say([]);
  return redraw();
}));
// Someone who comes back after a restart is told so at once, since a failed download would not say.
addEventListener("focus", guarded(() => api("GET", "/projects")));
guarded(redraw)();
