// The files of a drop, with their paths, since a folder's name may give the eye.

const LITTER = /(^|\/)(\.[^/]*|Thumbs\.db|desktop\.ini|__MACOSX|DICOMDIR)(\/|$)/i;

async function filesOf(entry) {
  if (entry.isFile) {
    return [{ path: entry.fullPath.slice(1), file: await new Promise((ok, fail) => entry.file(ok, fail)) }];
  }
  const reader = entry.createReader();
  const children = [];
  // A reader hands over a folder in batches, and ends with an empty one.
  for (let batch; (batch = await new Promise((ok, fail) => reader.readEntries(ok, fail))).length; ) {
    children.push(...batch);
  }
  return (await Promise.all(children.map(filesOf))).flat();
}

export const chosenFiles = (list) => [...list].map((file) => ({ path: file.name, file }));

export async function droppedFiles(transfer) {
  const entries = [...transfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return chosenFiles(transfer.files);
  const files = (await Promise.all(entries.map(filesOf))).flat();
  return files.filter(({ path }) => !LITTER.test(path)).sort((a, b) => a.path.localeCompare(b.path));
}
