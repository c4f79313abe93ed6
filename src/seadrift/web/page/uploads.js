// Files that are dropped on the page or picked. They go up one at a time.

import { upload } from "./api.js";
import { data } from "./data.js";
import { $, announce, button, fill, make } from "./dom.js";
import { Progress } from "./progress.js";
import { raiseSheet } from "./sheet.js";
import { fixed } from "./words.js";

let queue = Promise.resolve();

export function acceptFiles() {
  const picker = $("#picker"),
    veil = $("#drop");
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("click", ({ target }) => target.matches(".add") && picker.click());
  picker.onchange = () => {
    add([...picker.files]);
    picker.value = ""; // so that the same file can be picked again
  };
  addEventListener("dragenter", (event) => (veil.hidden = !holdsFiles(event)));
  addEventListener("dragover", (event) => holdsFiles(event) && event.preventDefault());
  veil.ondragleave = () => (veil.hidden = true);
  addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    veil.hidden = true;
    add([...event.dataTransfer.files]);
  });
}

function add(files) {
  $("#data").open = true;
  raiseSheet();
  for (const file of files) {
    const stop = new AbortController(),
      progress = new Progress(() => (stop.abort(), row.remove()));
    const row = make("li.dataset", make("b", file.name), progress.node);
    progress.show("Waiting");
    $("#uploads").append(row);
    row.scrollIntoView({ block: "nearest" });
    queue = queue.then(() => send(file, progress, stop.signal)).then(() => row.remove(), failed(file, row));
  }
}

async function send(file, progress, signal) {
  const most = data.about.limits.upload_bytes,
    size = (bytes) => `${fixed(bytes / 1e6, 1)} MB`;
  if (file.size > most) {
    throw new Error(`It has ${size(file.size)}, over this server's limit of ${size(most)}; send a smaller file.`);
  }
  // Reading a byte shows up a folder, which would otherwise look like a lost connection.
  await file.slice(0, 1).arrayBuffer().catch(unreadable);
  const told = (share) => (share < 1 ? progress.show("Uploading", share) : progress.show("Reading"));
  const dataset = await upload(file, told, signal);
  if (!dataset) return;
  data.put(dataset);
  $(`#use-${dataset.id}`).closest("li").scrollIntoView({ block: dataset.error ? "start" : "nearest" });
  announce(dataset.error ? "" : `Read ${dataset.name}.`);
}

function unreadable() {
  throw new Error("It cannot be opened; if it is a folder, drop the files in it, or a zip archive of them.");
}

const failed = (file, row) => (error) => {
  const closer = button("close", () => row.remove());
  closer.ariaLabel = `Dismiss ${file.name}`;
  fill(row, make("b", file.name), closer, make("p.error", { role: "alert" }, error.message));
};
