// Leaving out of a dropped folder the pictures that handlens wrote there. Files are sent a few at a
// time, so the server never sees a folder's list of them beside the pictures.
const LIST = /^(.*\/)(\.handlens-outputs|\.handlens\/ledger\.json)$/;
const SPLIT = /(^|\/)(train(ing)?|val(id(ation)?)?|test(ing)?)\/$/i;

function parsed(text) {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

// Each is { file, size, drawn }. A ledger does not give the size of a sheet.
function outputsIn(text, isLedger) {
  if (!isLedger) return text.split("\n").map(parsed);
  const { photos = [], made = {} } = parsed(text);
  return [
    ...photos.filter((entry) => entry.source).map((entry) => ({ file: entry.file, size: entry.stamp[0] })),
    ...Object.keys(made).map((file) => ({ file, drawn: true })),
  ];
}

export async function withoutOutputs(files) {
  const sizes = new Map();
  for (const { file, name } of files) {
    const [, folder, list] = name.normalize().match(LIST) ?? [];
    if (!list) continue;
    // Copies are wanted if their folder is all that was dropped, or is a split.
    const askedFor = SPLIT.test(folder) || files.every((other) => other.name.normalize().startsWith(folder) || other.name.includes("/."));
    for (const output of outputsIn(await file.text(), list.endsWith(".json"))) {
      if (output.drawn || !askedFor) sizes.set(`${folder}${output.file}`.normalize(), output.size);
    }
  }
  return files.filter(({ file, name }) => {
    const path = name.normalize();
    return !sizes.has(path) || (sizes.get(path) ?? file.size) !== file.size;
  });
}
