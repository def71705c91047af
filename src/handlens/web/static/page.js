// What a tool's page is given: its project, and ways to change it.
import { api, dropZone, ended, upload } from "./api.js";
import { ask, button, choice, counted, gallery, h, say } from "./dom.js";
import { LABELS } from "./messages.js";

const WAITING = "Your change will be made as soon as this has finished";
const queues = new Map();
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

  // Changes go in the order they were made. One that is made during a job waits for its end.
  // Any earlier message gives way to the `notes`.
  async change(method, path, body, notes = []) {
    say(notes);
    const send = async () => {
      await ended(this.project, () => say([WAITING]));
      if (document.getElementById("message").textContent.startsWith(WAITING)) say(notes);
      return api(method, this.path + path, body);
    };
    const turn = (queues.get(this.project.id) ?? Promise.resolve()).then(send);
    queues.set(this.project.id, turn.catch(() => {}));
    await this.redraw(turn.then((answer) => answer?.stage !== undefined)); // whether it is a job
  }

  // As `change`, for what was typed in a field. The field is free at once, and refilled on failure.
  async submit(name, change) {
    const text = this.draft[name];
    const show = (value) => {
      this.draft[name] = value;
      for (const input of document.getElementsByName(name)) input.value = value;
    };
    show("");
    try {
      await change(text);
    } catch (error) {
      if (!this.draft[name]) show(text ?? "");
      throw error;
    }
  }

  receiver(fields) {
    return async (files) => {
      await upload(this.project, files, fields).finally(() => this.redraw());
    };
  }

  start(text, path, options, enabled) {
    const go = button(text, () => this.change("POST", path, options()), ".primary");
    return this.whenIdle(go, enabled);
  }

  // A button that starts a job. If the app stops during another, `draw` in app.js frees it.
  whenIdle(control, enabled = true) {
    control.disabled = !enabled || this.project.job?.running;
    control.classList.toggle("waiting", Boolean(enabled && this.project.job?.running));
    return control;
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

  check(name, text = LABELS[name], usually = false) {
    const onchange = ({ target }) => { this.draft[name] = target.checked; };
    return h("label.check", h("input", { type: "checkbox", checked: this.draft[name] ?? usually, onchange }), text);
  }

  value(name) {
    const value = this.draft[name] === "" ? null : this.draft[name] ?? null;
    return typeof value === "string" && this.numbers.has(name) ? numberIn(value.trim()) : value;
  }

  // A choice that is no longer offered, such as a deleted project's model, gives way to the first.
  select(name, options) {
    const values = (Array.isArray(options) ? options : Object.entries(options)).map(([value]) => value);
    if (this.draft[name] && !values.includes(this.draft[name])) [this.draft[name]] = values;
    const onchange = ({ target }) => { this.draft[name] = target.value; };
    return choice(options, { name, value: this.draft[name] ?? values[0], onchange });
  }

  // The trained classifiers with one of these presets, as options.
  classifiers(...presets) {
    return this.projects.filter(({ trained }) => presets.includes(trained)).map(({ id, name }) => [id, name]);
  }

  picture(photo, size = "thumbnail") {
    return h("img", { src: `/api${this.path}/photos/${photo.id}/${size}`, alt: photo.name, loading: "lazy" });
  }

  // A picture that shows the whole photo large when it is pressed.
  enlargeable(photo) {
    const show = () => ask(photo.name, h(".large", this.picture(photo, "enlarged")), {});
    return h("button.thumb", { type: "button", "aria-label": `Enlarge ${photo.name}`, onclick: show }, this.picture(photo));
  }

  // Pressing one shows it larger, and offers to remove it.
  thumbnails(key, photos, first) {
    const open = async (photo) => {
      const picture = h(".large", this.picture(photo, "enlarged"));
      if (await ask(photo.name, picture, { delete: "Remove" })) await this.change("DELETE", `/photos/${photo.id}`);
    };
    return gallery(key, ".thumbs", photos, (photo) => button(this.picture(photo), () => open(photo)), first);
  }

  // Photos that wait to be measured or sorted.
  inbox(text) {
    const { photos } = this.project;
    return [
      dropZone(text, ["camera", "photos", "folder", "zip"], this.receiver()),
      photos.length > 0 && [h("p.hint", counted(photos.length, "photo")), this.thumbnails("inbox", photos)],
    ];
  }
}
