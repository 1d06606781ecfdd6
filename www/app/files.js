// The ways in which files arrive: picked, or dropped, singly or as a folder.

import { byId } from "../views/dom.js";

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>} A file, or the files directly in a folder.
 */
async function filesOf(entry, isTop = true) {
  if (entry.isFile)
    return [await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject))];
  if (!isTop) return [];
  const [reader, files] = [/** @type {FileSystemDirectoryEntry} */ (entry).createReader(), /** @type {File[]} */ ([])];
  // A reader hands its entries out a few at a time.
  for (;;) {
    const entries = await new Promise((/** @type {FileSystemEntriesCallback} */ resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (!entries.length) return files;
    files.push(...(await Promise.all(entries.map((inner) => filesOf(inner, false)))).flat());
  }
}

/** @param {(files: File[], folder: string | null) => void} take */
export function onFiles(take) {
  for (const picker of ["recording", "folder", "setup-file"].map((id) => byId(id, HTMLInputElement))) {
    picker.addEventListener("change", () => {
      const files = [...(picker.files ?? [])].filter((file) => file.webkitRelativePath.split("/").length <= 2);
      // Otherwise picking the same file again would do nothing.
      picker.value = "";
      take(files, files[0]?.webkitRelativePath.split("/")[0] || null);
    });
  }
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(name, async (event) => {
      event.preventDefault();
      document.body.classList.toggle("dragging", name === "dragover");
      if (name !== "drop" || !event.dataTransfer) return;
      const entries = [...event.dataTransfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
      const folder = entries.find((entry) => entry.isDirectory);
      take(folder ? await filesOf(folder) : [...event.dataTransfer.files], folder?.name ?? null);
    });
  }
}
