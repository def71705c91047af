// Turning, levelling and cropping one photo by hand. Lengths are in units of its longer side.
import { ask, button, field, h } from "./dom.js";

const [SIZE, UNIT, GRIP, SMALLEST, FARTHEST] = [640, 520, 0.05, 0.1, 0.75];

// Resolves to the new framing, to "automatic", or to nothing if the dialog is dismissed.
export async function askFraming(source, framing) {
  const picture = h("img", { src: source });
  await picture.decode();
  const longer = Math.max(picture.naturalWidth, picture.naturalHeight);
  const sides = [picture.naturalWidth / longer, picture.naturalHeight / longer];
  let { turns = 0, tilt = 0, box = null } = framing ?? {};
  const whole = () => {
    const [width, height] = turns % 2 ? sides.toReversed() : sides;
    return [-width / 2, -height / 2, width / 2, height / 2];
  };
  const canvas = h("canvas.framer", { width: SIZE, height: SIZE, tabindex: 0, role: "img", "aria-label": "The frame: arrow keys move it, plus and minus resize it" });
  const pen = canvas.getContext("2d");

  function draw() {
    const [left, top, right, bottom] = box ?? whole();
    pen.reset();
    pen.fillRect(0, 0, SIZE, SIZE);
    pen.setTransform(UNIT, 0, 0, UNIT, SIZE / 2, SIZE / 2);
    pen.save();
    pen.rotate(-(90 * turns + tilt) * Math.PI / 180);
    pen.drawImage(picture, -sides[0] / 2, -sides[1] / 2, ...sides);
    pen.restore();
    Object.assign(pen, { fillStyle: "#0009", strokeStyle: "#fff", lineWidth: 2 / UNIT });
    pen.rect(-1, -1, 2, 2);
    pen.rect(left, top, right - left, bottom - top);
    pen.fill("evenodd");
    pen.stroke();
    pen.fillStyle = "#fff";
    pen.fillRect(left, (top + bottom) / 2, right - left, 1 / UNIT);
    pen.fillRect((left + right) / 2, top, 1 / UNIT, bottom - top);
    for (const across of [left, right]) for (const down of [top, bottom]) pen.fillRect(across - 0.012, down - 0.012, 0.024, 0.024);
  }

  function shift(from, steps) {
    const next = from.map((edge, at) => edge + steps[at]);
    if (next.every((edge) => Math.abs(edge) <= FARTHEST) && Math.min(next[2] - next[0], next[3] - next[1]) >= SMALLEST) box = next;
    draw();
  }

  const placeOf = ({ offsetX, offsetY }) => [offsetX, offsetY].map((offset) => (offset / canvas.clientWidth - 0.5) * SIZE / UNIT);
  canvas.onpointerdown = (event) => {
    const [start, from] = [placeOf(event), box ?? whole()];
    const held = from.map((edge, at) => Math.abs(edge - start[at % 2]) < GRIP);
    canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = (move) => shift(from, held.map((isHeld, at) => isHeld || !held.includes(true) ? placeOf(move)[at % 2] - start[at % 2] : 0));
  };
  canvas.onlostpointercapture = () => { canvas.onpointermove = null; };
  canvas.onkeydown = (event) => {
    const steps = { ArrowLeft: [-1, 0, -1, 0], ArrowRight: [1, 0, 1, 0], ArrowUp: [0, -1, 0, -1], ArrowDown: [0, 1, 0, 1], "+": [-1, -1, 1, 1], "-": [1, 1, -1, -1] }[event.key];
    if (!steps) return;
    event.preventDefault();
    shift(box ?? whole(), steps.map((step) => step / 100));
  };
  const turn = (quarters) => () => {
    [turns, box] = [(turns + quarters) % 4, null];
    draw();
  };
  const oninput = ({ target }) => {
    tilt = -target.value;
    draw();
  };
  draw();
  const controls = [
    canvas,
    field("Tilt", h("input", { type: "range", min: -45, max: 45, step: 0.1, value: -tilt, oninput }), "Drag the frame to move it, or its edges to resize it."),
    h(".row", button("Turn left", turn(1)), button("Turn right", turn(3)), button("Whole photo", turn(0))),
  ];
  const answer = await ask("Level and crop", controls, { save: "Save", automatic: "Automatic" });
  return answer === "save" ? { turns, tilt, box } : answer;
}
