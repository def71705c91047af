// What a tool's page is given: its project, and ways to change it.
import { api, dropZone, upload } from "./api.js";
import { ask, button, choice, counted, gallery, h } from "./dom.js";

const drafts = new Map();

export class Page {
  constructor(project, projects, redraw) {
    Object.assign(this, { project, projects, redraw, path: `/projects/${project.id}` });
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

  number(name) {
    return this.input(name, { type: "number", min: 0, step: "any", inputmode: "decimal" });
  }

  value(name) {
    return this.draft[name] === "" ? null : this.draft[name] ?? null;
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
