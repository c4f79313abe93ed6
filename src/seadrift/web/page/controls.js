// The server's sentences name options of the command line. Here they name the page's own controls.

export const COLUMNS = { id: "Id column", time: "Time column", lon: "Longitude column", lat: "Latitude column" };

const FIELDS = {
  hours: "Hours",
  particles: "Particles",
  from: "Release area",
  window: "Release may wait",
  reach: "Each covers",
  choose: "Drifters",
  candidates: "Points to try",
  members: "Particles from each",
  model: "Model",
  object: "Object",
  sheet: "Sheet",
};

const set = (label, value) => `“${label}”${/^(NAME|EAST,NORTH)$/.test(value) ? "" : ` set to ${value}`}`;

const OPTION = /(?<=^| )--([a-z-]+)/g;

const REWORDINGS = [
  [/--day-first or --month-first/g, "“Order of dates”"],
  [/(=\S+) (?=--column)/g, "$1 and "],
  [/--column '(id|time|lon|lat)=([^']+)'/g, (_, name, value) => set(COLUMNS[name], value)],
  [/--column (id|time|lon|lat)=(\S*[^\s.,;])/g, (_, name, value) => set(COLUMNS[name], value)],
  [/--column(?=\.)/g, "the column fields"],
  [/--variables (["'])\w+=(.+?)\1/g, (_, quote, value) => set("Variables", value)],
  [/--variables \w+=(\S*[^\s.,;])/g, (_, value) => set("Variables", value)],
  [/--extend(?: auto)?/g, "“Forecast the currents past their end”"],
  [/--by time/g, "“stay in the target”"],
  [/(earlier|later|another) --at\b/g, "$1 start time"],
  [/--at\b/g, "the start time"],
  [/--(currents|wind|waves)(?![\w-])/g, "$1"],
  [/ or a longer `every`/g, ""],
  [/--time-zone (\S*[^\s.,;])/g, (_, value) => set("Time zone", value)],
  [OPTION, (option, name) => (FIELDS[name] ? `“${FIELDS[name]}”` : option)],
];

/** An option that is left over has no control. */
export function reworded(sentence) {
  const words = REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), sentence),
    left = [...new Set(words.match(OPTION))];
  return left.length ? `${words} (Use the command line for ${left.join(", ")}.)` : words;
}

/** An answer of the server, or a list of them, with its error and its notes reworded. */
export function forThePage(answer) {
  for (const each of [answer].flat().flatMap((one) => [one, one?.result, one?.scene])) {
    if (each?.error) each.error = reworded(each.error);
    if (each?.notes) each.notes = each.notes.map(reworded);
  }
  return answer;
}
