// A dialog for painting on a photo with a mouse, pen or finger, while its outlines follow.
import { button, field, h, located, sentence } from "./dom.js";

const COLOURS = { 0: [70, 70, 70], 128: [0, 110, 255] };
const share = (value) => Number(Math.min(1, Math.max(0, value)).toFixed(4));

export class Painter {
  // `follow` gets a photo's id and strokes, and resolves to { outlines, note }.
  constructor(page, title, follow) {
    Object.assign(this, { page, follow, strokes: [], grey: 255, kinds: [], queue: Promise.resolve(), waiting: 0 });
    this.picture = h("img", { alt: "The photo", onload: () => this.redraw() });
    this.outlines = h("img.layer", { alt: "Its outlines" });
    this.canvas = h("canvas.layer", { "aria-label": "Paint here" });
    this.stage = h(".stage", this.picture, this.canvas, this.outlines);
    this.width = h("input", { type: "range", min: 2, max: 80, value: 10 });
    [this.brushes, this.actions, this.name, this.note] = [h(".row"), h(".row"), h("small"), h("p.hint", { role: "status" })];
    const zoom = h("input", { type: "range", min: 1, max: 5, step: 0.5, value: 1, oninput: () => this.stage.style.setProperty("--zoom", zoom.value) });
    const hide = h("input", { type: "checkbox", onchange: () => this.stage.classList.toggle("bare", hide.checked) });
    this.dialog = h("dialog.painter", { "aria-label": title }, h(".between", h("h2", title), this.name), this.brushes,
      h(".row.end", field("Brush", this.width), field("Zoom", zoom), h("label.check", hide, "Photo only, to move about"),
        button("Undo", () => this.change(this.strokes.slice(0, -1))), button("Clear", () => this.change([]))),
      h(".easel", this.stage), this.note, this.actions);
    this.canvas.addEventListener("pointerdown", (event) => this.paint(event));
  }

  // Resolves when the dialog has closed and its last stroke has been sent.
  async open() {
    document.body.append(this.dialog);
    this.dialog.showModal();
    await new Promise((resolve) => this.dialog.addEventListener("close", resolve));
    await this.queue;
    this.dialog.remove();
  }

  setBrushes(sound, kinds, ...extra) {
    this.kinds = kinds;
    const brush = ({ name, grey }) => {
      const input = h("input", { type: "radio", name: "brush", checked: grey === this.grey, onchange: () => { this.grey = grey; } });
      input.style.accentColor = this.colour(grey);
      const label = h("label.check.brush", input, name);
      label.style.borderColor = this.colour(grey);
      return label;
    };
    this.brushes.replaceChildren(...[{ name: "background", grey: 0 }, { name: sound, grey: 128 }, ...kinds].map(brush), ...extra);
  }

  colour(grey) {
    return `rgb(${(COLOURS[grey] ?? this.kinds.find((kind) => kind.grey === grey).colour).join(" ")})`;
  }

  show(photo, strokes) {
    this.photo = photo;
    this.name.textContent = photo.name;
    this.outlines.hidden = true;
    this.picture.src = located(`/api${this.page.path}/photos/${photo.id}/picture`);
    return this.change(strokes);
  }

  // Tasks run one after another, and a failure is said in the dialog, which covers the page.
  later(task) {
    this.dialog.ariaBusy = ++this.waiting > 0;
    this.queue = this.queue.then(task).catch((error) => { this.note.textContent = sentence(error.message); })
      .finally(() => { this.dialog.ariaBusy = --this.waiting > 0; });
    return this.queue;
  }

  change(strokes) {
    const { photo } = this;
    this.strokes = strokes;
    this.redraw();
    this.later(async () => {
      if (photo === this.photo && strokes !== this.strokes) return; // newer strokes are waiting
      const { outlines, note } = await this.follow(photo.id, strokes);
      if (photo !== this.photo) return;
      Object.assign(this.outlines, { src: outlines, hidden: false });
      this.note.textContent = note;
    });
  }

  paint(start) {
    if (!start.isPrimary || start.button !== 0) return;
    const stroke = { grey: this.grey, width: this.width.value / 1000, points: [] };
    const stop = new AbortController();
    const extend = (event) => {
      if (event.pointerId !== start.pointerId) return;
      const box = this.canvas.getBoundingClientRect();
      stroke.points.push([share((event.clientX - box.left) / box.width), share((event.clientY - box.top) / box.height)]);
      this.redraw(stroke);
    };
    const end = ({ type, pointerId }) => {
      if (pointerId !== start.pointerId) return;
      stop.abort();
      this.change(type === "pointerup" ? [...this.strokes, stroke] : this.strokes);
    };
    this.canvas.setPointerCapture(start.pointerId);
    for (const [type, listener] of Object.entries({ pointermove: extend, pointerup: end, pointercancel: end })) {
      this.canvas.addEventListener(type, listener, { signal: stop.signal });
    }
    extend(start);
  }

  redraw(...unfinished) {
    const { naturalWidth: width, naturalHeight: height } = this.picture;
    if (!width) return;
    this.stage.style.setProperty("--ratio", width / height);
    const pen = Object.assign(Object.assign(this.canvas, { width, height }).getContext("2d"), { lineCap: "round", lineJoin: "round" });
    for (const { grey, width: breadth, points } of [...this.strokes, ...unfinished]) {
      Object.assign(pen, { strokeStyle: this.colour(grey), lineWidth: breadth * Math.max(width, height) }).beginPath();
      pen.moveTo(points[0][0] * width + 0.1, points[0][1] * height);
      for (const [across, down] of points) pen.lineTo(across * width, down * height);
      pen.stroke();
    }
  }
}
