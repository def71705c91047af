// Talking to the server, and getting files from the user.
import { button, h, located, say, showProgress } from "./dom.js";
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
  if (!response.ok) throw new Error(answer?.detail ?? `the server failed (${response.status})`);
  return answer;
}

export function form(files, fields = {}) {
  const data = new FormData();
  for (const { file, name } of files) data.append("files", file, name);
  for (const [name, value] of Object.entries(fields)) if (value) data.append(name, value);
  return data;
}

// Send a few files at a time, and return the answers.
export async function inBatches(stage, path, files, fields) {
  const answers = [];
  for (let at = 0; at < files.length; at += 8) {
    showProgress(stage, at, files.length);
    answers.push(await api("POST", path, form(files.slice(at, at + 8), fields)));
  }
  showProgress(null);
  return answers.flat();
}

export async function upload(project, given, fields) {
  const files = await withoutOutputs(given);
  const passed = files.length < given.length ? [`Passed over ${given.length - files.length} of these, which handlens wrote itself`] : [];
  const answers = await inBatches("Adding photos", `/projects/${project.id}/photos`, files, fields);
  const repeated = answers.reduce((sum, answer) => sum + answer.repeated, 0);
  const stemOf = (name) => name.replace(/^\/|\.[^./]*$/g, "");
  const isRawHalf = (item) => item.reason.includes("camera raw") && files.filter(({ name }) => stemOf(name) === stemOf(item.path)).length > 1;
  const skipped = answers.flatMap((answer) => answer.skipped).filter((item) => !isRawHalf(item)).map((item) => `Skipped ${item.path}: ${item.reason}`);
  say([...passed, ...(repeated ? [`${repeated} of these were here already`] : []), ...skipped]);
}

export async function finished(project) {
  for (;;) {
    const job = await api("GET", `/projects/${project.id}/job`);
    showProgress(job.running ? job.stage : null, job.done, job.total);
    if (!job.running) return say(job.error ? [job.error] : job.notes, Boolean(job.error));
    await new Promise((resolve) => setTimeout(resolve, 200));
  }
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
    receive(event.dataTransfer).catch((error) => say([error.message], true));
  });
  return element;
}

const PICKERS = {
  photos: ["Choose photos", { multiple: "" }],
  folder: ["Choose a folder", { webkitdirectory: "" }, ".desk"],
  zip: ["Choose a zip", { accept: ".zip" }],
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
