// Every file that a job can write.

import { blob } from "./api.js";
import { announce, button, fill, make } from "./dom.js";

const CONTENTS = {
  simulation: "Particles",
  cloud: "Centre and spread",
  screening: "Flagged fixes",
  plan: "Release points",
};
const FORMATS = {
  html: "Web map",
  nc: "NetCDF",
  parquet: "Parquet",
  geojson: "GeoJSON",
  png: "Picture",
  gif: "Animation",
  "zarr.zip": "Zarr",
};
const KEPT_MS = 60e3; // for the browser to save it

export function downloads({ id, files }) {
  const error = make("p.error", { role: "alert" }),
    groups = {};
  for (const name of Object.keys(files)) {
    const [, stem, format] = name.match(/(\w+)\.(.*)/);
    const node = button("plain", () => save(`api/jobs/${id}/${name}`, node, error));
    Object.assign(node, { name, title: name, textContent: FORMATS[format] ?? format.toUpperCase() });
    (groups[stem] ??= []).push(node);
  }
  const lines = Object.entries(groups).map(([stem, buttons], _, all) => {
    const title = CONTENTS[stem] ?? stem[0].toUpperCase() + stem.slice(1);
    return [all.length > 1 && make("small", title), make("div.formats", { role: "group", ariaLabel: title }, buttons)];
  });
  return make("details.downloads", make("summary", "Download"), lines, error);
}

/** It is fetched first, so that a refusal is shown as a sentence and not saved as a file. */
async function save(address, node, error) {
  if (node.ariaBusy) return;
  node.ariaBusy = "true";
  fill(error);
  announce(`Writing ${node.name}.`);
  try {
    const href = URL.createObjectURL(await blob(address));
    make("a", { href, download: node.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  } catch ({ message }) {
    fill(error, message);
  }
  node.ariaBusy = null;
}
