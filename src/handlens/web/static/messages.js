// The library's messages name the command line's options, and the API's fields. A page has labels.
export const SCALE_LABELS = { px_per_mm: "Pixels per mm", dpi: "A scan's dpi", whole_length: "Whole length in mm", whole_length_px: "Whole length in pixels" };
export const LABELS = {
  ...SCALE_LABELS,
  groups: "Groups",
  expect: "Expected variety",
  reference: "Photo of a sound lot",
  crops: "These are face crops",
  grades: "Each grade's highest %",
  recall: "Miss at most, %",
  name: "Name",
};

const PHRASES = [
  [/,? or try --jobs 1/, ""],
  [/;? or give --weights .*/, ". To do without it, untick “Use the pretrained network” where the tab has it"],
  [/the sheet from --marker-sheet/, "the marker sheet"],
  [/with --preset grain/, "in the Classifier tab, as “Rice grains”"],
  [/with `handlens grain`/, "in the Grains tab"],
  [/: `handlens face list` shows who is/, ""],
  [/give --crops/, "tick --crops"],
  [/give --reference a photo of a sound lot/, "choose a --reference"],
  [/give --dpi (\S+?)\.$/, "enter $1 under --dpi."],
  [/give it as --dpi (\S+)/, "enter $1 under --dpi"],
  [/give (?=--)/g, "fill in "],
  [/^'(\w+)': (?=must|can)/, (whole, name) => (LABELS[name] ? `“${LABELS[name]}” ` : whole)],
  [/(?<![\w-])--([a-z][a-z-]+)/g, (whole, name) => LABELS[name.replaceAll("-", "_")]?.replace(/.+/, "“$&”") ?? whole],
];

export function sentence(text) {
  const plain = PHRASES.reduce((words, phrase) => words.replace(...phrase), text);
  return plain[0].toUpperCase() + plain.slice(1) + (/[.!?]$/.test(plain) ? "" : ".");
}
