// The options that settle a file which can be read in more than one way.

import { COLUMNS } from "./controls.js";
import { make } from "./dom.js";
import { valuesOf } from "./forms.js";

const text = (label, name, value, placeholder = "Automatic") =>
  make("label", label, make("input", { name, value: value ?? "", placeholder, autocomplete: "off" }));

function choice(label, name, chosen, options) {
  const option = ([value, words]) => make("option", { value, selected: value === String(chosen ?? "") }, words);
  return make("label.wide", label, make("select", { name }, [["", "Automatic"], ...options].map(option)));
}

const TRACKS = {
  fields: ({ columns, day_first, time_zone, sheet }) => [
    choice("Order of dates", "day_first", day_first, [
      ["true", "Day first: 01/02 is 1 February"],
      ["false", "Month first: 01/02 is 2 January"],
    ]),
    Object.entries(COLUMNS).map(([name, label]) => text(label, name, columns[name])),
    text("Time zone", "time_zone", time_zone, "Like Europe/Malta"),
    text("Sheet", "sheet", sheet),
  ],
  reading: ({ day_first, time_zone, sheet, ...columns }) => ({
    columns,
    day_first: day_first && day_first === "true",
    time_zone,
    sheet,
  }),
};

const FORCING = {
  fields: ({ roles, variables }) => [
    choice("It holds", "role", roles[0], [
      ["currents", "Currents"],
      ["wind", "Wind"],
      ["waves", "Waves"],
    ]),
    Object.assign(text("Variables: east, north, units", "names", Object.values(variables)[0]?.join(", ")), {
      className: "wide",
    }),
  ],
  reading: ({ role, names }) => ({
    roles: role ? [role] : [],
    variables: names ? { [role ?? "currents"]: names.split(",").map((name) => name.trim()) } : {},
  }),
};

export function readingForm({ id, kind, reading }, onRead) {
  const options = kind === "tracks" ? TRACKS : FORCING;
  const form = make("form", options.fields(reading), make("button.wide.plain", { id: `read-${id}` }, "Read again"));
  form.onsubmit = (event) => {
    event.preventDefault();
    onRead(options.reading(valuesOf(form)));
  };
  return form;
}
