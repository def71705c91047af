// What a tool's page is given: its project, and ways to change it.
import { api, dropZone, upload } from "./api.js";
import { ask, button, choice, counted, gallery, h } from "./dom.js";

const drafts = new Map();

function numberIn(text) {
  if (!text) return null;
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) throw new Error(`“${text}” can be read in two ways: write ${text.replace(",", "")} or ${text.replace(",", ".")}`);
  if (!/^(\d+[.,]?\d*|[.,]\d+)$/.test(text)) throw new Error(`“${text}” is not a number, such as 10.5`);
  return Number(text.replace(",", "."));
}

export class Page {
  constructor(project, projects, redraw) {
    Object.assign(this, { project, projects, redraw, path: `/projects/${project.id}`, numbers: new Set() });
    if (!drafts.has(project.id)) drafts.set(project.id, structuredClone(project.options));
    this.draft = drafts.get(project.id);
  }

  file(name) {
    return `/api${this.path}/files/${name.split("/").map(encodeURIComponent).join("/")}`;
  }

  async change(method, path, body) {
    const answer = await api(method, this.path + path, body);
    await this.redraw(answer?.stage !== undefined); // the answer is a job
  }

  receiver(fields) {
    return async (files) => {
      await upload(this.project, files, fields).finally(() => this.redraw());
    };
  }

  start(text, path, options, enabled) {
    const go = button(text, () => this.change("POST", path, options()), ".primary");
    go.disabled = !enabled || this.project.job?.running;
    return go;
  }

  // Controls whose values outlast a redraw.
  input(name, properties = {}) {
    const oninput = ({ target }) => { this.draft[name] = target.value; };
    return h("input", { name, value: this.draft[name], oninput, ...properties });
  }

  // A browser's own number field drops a decimal comma, and makes 105 of 10,5.
  number(name) {
    this.numbers.add(name);
    return this.input(name, { inputmode: "decimal", class: "figure" });
  }

  value(name) {
    const value = this.draft[name] === "" ? null : this.draft[name] ?? null;
    return typeof value === "string" && this.numbers.has(name) ? numberIn(value.trim()) : value;
  }

  select(name, options) {
    const onchange = ({ target }) => { this.draft[name] = target.value; };
    return choice(options, { name, value: this.draft[name] ?? Object.keys(options)[0], onchange });
  }

  classifiers() {
    return Object.fromEntries(this.projects.filter((project) => project.kind === "classifier").map((project) => [project.id, project.name]));
  }

  picture(photo) {
    return h("img", { src: `/api${this.path}/photos/${photo.id}/thumbnail`, alt: photo.name, loading: "lazy" });
  }

  // Pressing one shows it larger, and offers to remove it.
  thumbnails(photos, first) {
    const open = async (photo) => {
      if (await ask(photo.name, this.picture(photo), { delete: "Remove" })) await this.change("DELETE", `/photos/${photo.id}`);
    };
    return gallery(".thumbs", photos, (photo) => button(this.picture(photo), () => open(photo)), first);
  }

  // Photos that wait to be measured or sorted.
  inbox(text) {
    const { photos } = this.project;
    return [
      dropZone(text, ["camera", "photos", "folder", "zip"], this.receiver()),
      photos.length > 0 && [h("p.hint", counted(photos.length, "photo")), this.thumbnails(photos)],
    ];
  }
}
