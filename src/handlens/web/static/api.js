// Talking to the server, and getting files from the user.
import { button, guarded, h, located, say, showProgress } from "./dom.js";
import { withoutOutputs } from "./outputs.js";

export async function api(method, path, body) {
  const isJson = body && !(body instanceof FormData);
  const response = await fetch(located(`/api${path}`), {
    method,
    body: isJson ? JSON.stringify(body) : body,
    headers: isJson ? { "content-type": "application/json" } : {},
  }).catch(() => {
    throw new Error("handlens cannot be reached: is it still running?");
  });
  if (response.status === 401) {
    throw new Error("This page is from an earlier start of handlens. Open the address that it has now printed in its window, or scan the code there.");
  }
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw Object.assign(new Error(answer?.detail ?? `the server failed (${response.status})`), { status: response.status });
  return answer;
}

export function form(files, fields = {}) {
  const data = new FormData();
  for (const { file, name } of files) data.append("files", file, name);
  for (const [name, value] of Object.entries(fields)) if (value) data.append(name, value);
  return data;
}

const isZip = ({ name }) => /\.zip$/i.test(name);

// Send a few files at a time, and return the answers with a line for each batch that was refused.
// A file may have a `label`. A batch has one label, and a zip goes alone.
export async function inBatches(stage, path, files, fields = {}) {
  const [answers, refusals] = [[], []];
  try {
    for (let at = 0, batch; at < files.length; at += batch.length) {
      const next = files.slice(at, at + 8);
      const end = next.findIndex((file, place) => place && (file.label !== next[0].label || isZip(file) || isZip(next[0])));
      batch = end < 0 ? next : next.slice(0, end);
      showProgress(stage, at, files.length);
      try {
        answers.push(await api("POST", path, form(batch, { label: batch[0].label, ...fields })));
      } catch (error) {
        if (![400, 413].includes(error.status) || batch.length === files.length) throw error;
        refusals.push(`Skipped ${batch[0].name}${batch.length > 1 ? ` and ${batch.length - 1} more` : ""}: ${error.message}`);
      }
    }
  } finally {
    showProgress(null);
  }
  return [answers.flat(), refusals];
}

export async function upload(project, given, fields = {}) {
  const [files, path] = [await withoutOutputs(given), `/projects/${project.id}`];
  const passed = files.length < given.length ? [`Passed over ${given.length - files.length} of these, which handlens wrote itself`] : [];
  // Which folders are classes shows only in the whole tree, and no batch has that.
  const labels = fields.by_folder ? await api("POST", `${path}/folders`, files.map(({ name }) => name)) : [];
  const labelled = files.map((file, at) => (isZip(file) ? file : { ...file, label: labels[at] }));
  const [answers, refusals] = await inBatches("Adding photos", `${path}/photos`, labelled, { ...fields, batch: `${Math.random()}` });
  const repeated = answers.reduce((sum, answer) => sum + answer.repeated, 0);
  const stemOf = (name) => name.replace(/^\/|\.[^./]*$/g, "");
  const isRawHalf = (item) => item.reason.includes("camera raw") && files.filter(({ name }) => stemOf(name) === stemOf(item.path)).length > 1;
  const skipped = answers.flatMap((answer) => answer.skipped).filter((item) => !isRawHalf(item)).map((item) => `Skipped ${item.path}: ${item.reason}`);
  const notes = [...refusals, ...passed, ...(repeated ? [`${repeated} of these were here already`] : []), ...skipped];
  say(notes);
  return notes;
}

// Resolves to the project's job, if it has had one, once that has ended.
export async function ended(project, show = () => {}) {
  for (let pause = 50; ; pause = Math.min(2 * pause, 200)) {
    const job = await api("GET", `/projects/${project.id}/job`);
    if (!job?.running) return job;
    show(job);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

export async function finished(project) {
  const job = await ended(project, ({ stage, done, total }) => showProgress(stage, done, total));
  showProgress(null);
  if (job?.error || job?.notes.length) say(job.error ? [job.error] : job.notes, Boolean(job.error));
}

async function filesUnder(entry) {
  if (entry.isFile) {
    return [{ file: await new Promise((...ends) => entry.file(...ends)), name: entry.fullPath }];
  }
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const entries = await new Promise((...ends) => reader.readEntries(...ends));
    if (!entries.length) return found;
    for (const child of entries) found.push(...await filesUnder(child));
  }
}

export function takesFiles(element, receive) {
  return droppable(element, "Files", async (transfer) => {
    const items = [...transfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry ? filesUnder(entry) : [{ file, name: file.name }];
    });
    await receive((await Promise.all(found)).flat());
  });
}

export function droppable(element, type, receive) {
  const fits = (event) => event.dataTransfer.types.includes(type);
  element.addEventListener("dragover", (event) => {
    if (!fits(event)) return;
    event.preventDefault();
    element.classList.add("over");
  });
  element.addEventListener("dragleave", () => element.classList.remove("over"));
  element.addEventListener("drop", (event) => {
    if (!fits(event)) return;
    event.preventDefault();
    element.classList.remove("over");
    guarded(receive)(event.dataTransfer);
  });
  return element;
}

const PICKERS = {
  photos: ["Choose photos", { multiple: "" }],
  folder: ["Choose a folder", { webkitdirectory: "" }, ".desk"],
  zip: ["Choose a zip", { accept: ".zip" }],
  unsorted: ["Choose unsorted photos", { multiple: "" }],
  unsortedFolder: ["Choose an unsorted folder", { webkitdirectory: "" }, ".desk"],
  table: ["Choose a table", { accept: ".csv,.tsv,.xlsx,.xlsm" }],
  logo: ["Choose a logo for the sheets", { accept: "image/*" }],
  camera: ["Take a photo", { accept: "image/*", capture: "environment" }, ".phone"],
};

export function pickers(kinds, receive) {
  return h(".row", kinds.map((kind) => {
    const [text, properties, style] = PICKERS[kind];
    const onchange = async () => {
      const files = [...input.files].map((file) => ({ file, name: file.webkitRelativePath || file.name }));
      input.value = "";
      await receive(files);
    };
    const input = h("input", { type: "file", hidden: "", onchange, ...properties });
    return [button(text, () => input.click(), style), input];
  }));
}

export function dropZone(text, kinds, receive) {
  return takesFiles(h(".zone", h("p", text), pickers(kinds, receive)), receive);
}
