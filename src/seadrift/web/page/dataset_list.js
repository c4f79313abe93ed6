// The list of datasets: which are in use, and how each was understood.

import { put, remove } from "./api.js";
import { data } from "./data.js";
import { $, announce, badge, button, fill, make } from "./dom.js";
import { readingForm } from "./reading.js";
import { capital, period } from "./words.js";

export const complain = (error) => {
  fill($("#data-error"), error?.message);
  if (error) $("#data").open = true;
};

export function listDatasets() {
  const focused = document.activeElement.id,
    names = [data.tracks ?? [], data.forcing].flat().map(({ name }) => name);
  const listed = (names.length > 2 ? `${names.length} files: ` : "") + names.join(", ");
  fill($("#in-use"), data.synthetic ? ["Demo sea ", badge("synthetic")] : listed || "None in use");
  const own = data.datasets.filter(({ synthetic }) => !synthetic),
    demo = data.datasets.filter(({ synthetic }) => synthetic && (data.synthetic || !data.inUse.length));
  fill($("#datasets"), [...own, ...demo].map(entry));
  if (data.datasets.some(({ error }) => error)) $("#data").open = true;
  if (focused) document.getElementById(focused)?.focus();
}

function entry(dataset) {
  const { id, name, error, origin, notes } = dataset;
  const tick = make("input", { type: "checkbox", id: `use-${id}`, disabled: Boolean(error) });
  Object.assign(tick, { checked: data.inUse.includes(dataset), onchange: () => data.use(dataset, tick.checked) });
  const closer = origin === "upload" && button("close", () => discard(dataset).catch(complain));
  const options = origin === "upload" && readingForm(dataset, (reading) => reread(dataset, reading));
  const facts = Object.entries(dataset.facts).map(([label, text]) => [make("dt", capital(label)), make("dd", text)]);
  return make(
    "li.dataset",
    make("label.tick", tick, make("span", make("b", name), make("small", gist(dataset)))),
    closer && Object.assign(closer, { ariaLabel: `Remove ${name}`, title: "Remove" }),
    notes.map((note) => make("p.note", note)),
    error
      ? [make("p.error", { role: "alert" }, error), options]
      : make(
          "details",
          make("summary", "How it was read"),
          make("dl", facts),
          options && make("details", make("summary", "Read it differently"), options),
        ),
  );
}

function gist({ error, kind, facts, roles, start, end }) {
  if (error) return "Not read yet";
  return (kind === "tracks" ? facts.holds : capital(roles.join(", "))) + (start ? ` · ${period(start, end)}` : "");
}

async function reread({ id }, reading) {
  try {
    const dataset = await put(`api/datasets/${id}`, reading).catch((error) =>
      error.answer?.id ? error.answer : Promise.reject(error),
    );
    data.put(dataset);
    document.getElementById(dataset.error ? `read-${id}` : `use-${id}`).focus();
    if (!dataset.error) announce(`Read ${dataset.name}: ${gist(dataset)}.`);
  } catch (error) {
    complain(error);
  }
}

async function discard(dataset) {
  await remove(`api/datasets/${dataset.id}`);
  data.forget(dataset);
  $("#data > summary").focus();
  announce(`Removed ${dataset.name}.`);
}
