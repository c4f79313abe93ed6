// The lists of the fleet view.

import { badge, make } from "../dom.js";
import { figures, part, remarks, row, Table } from "../lists.js";
import { stage } from "../stage.js";
import { capital, clock, counted, fixed, percent, place } from "../words.js";

const leadingTo = (each) => each.lon !== null && (() => stage.visit(each));

/** Returns the `nodes`, and the `table` of drifters. Those in trouble come first. */
export function fleetParts({ fleet, alerts, record, troubles = [], updates = [] }) {
  const well = fleet.filter(({ state }) => state === "drifting"),
    unwell = fleet.filter(({ state }) => state !== "drifting");
  const headings = ["Drifter", "Last fix, UTC", "Faults"];
  const table = new Table("drifters", headings, [...unwell, ...well], drifter, ({ id }) => id);
  const nodes = [
    figures([
      [fixed(well.length), "drifting", "drifting"],
      [fixed(unwell.length), "to look into", unwell.length ? "beached" : ""],
      [fixed(alerts.length), alerts.length === 1 ? "alert" : "alerts", alerts.length ? "beached" : ""],
    ]),
    remarks(
      "Troubles",
      troubles.map(({ subject, text }) => `${subject}: ${text}`),
    ),
    alerts.length > 0 && part("Alerts", new Table("events", [], alerts, alert).node),
    part("Recent record", record.length ? recordOf(record) : make("p.help", "No forecast has come due yet.")),
    part("Drifters", fleet.length ? table.node : make("p.help", "None has reported in the last 30 days.")),
    remarks(
      "Model updates",
      updates.map(({ time, text }) => `${clock(time)}: ${text}`),
    ),
  ];
  return { nodes, table };
}

function drifter(each) {
  const name = [make("b", each.id), each.state !== "drifting" && badge(each.state), make("small", place(each))];
  return row([name, clock(each.time), `${fixed(each.faults)} of ${fixed(each.fixes)}`], leadingTo(each));
}

const alert = (each) => row([[badge(each.kind), " ", each.text]], leadingTo(each));

function recordOf(record) {
  const headings = ["Model", "Ahead", "Error", "Persistence", "In 90%", "Cases"];
  const nameOf = ({ model, version }) => (version > 1 ? `${model} v${version}` : model);
  const table = new Table("record", headings, record, (each) => {
    const named = !record.slice(0, record.indexOf(each)).some((other) => nameOf(other) === nameOf(each));
    const errors = [fixed(each.error_km, 1), fixed(each.persistence_km, 1)];
    const rest = [percent(each.coverage90), fixed(each.scored)];
    return row([named && make("b", nameOf(each)), `${each.lead_hours} h`, ...errors, ...rest]);
  });
  const flattered = " Scored with forcing from after each issue time, so real forecasts may do worse.";
  return [
    table.node,
    make("p.help", "Mean errors in km. Persistence carries on at the last day’s velocity."),
    record.some(({ hindcast }) => hindcast) && make("p.stamp", badge("hindcast"), flattered),
  ];
}

export function screeningPart({ flags, events }) {
  const counts = Object.entries(flags).map(([flag, count]) => `${capital(flag)}: ${counted(count, "row")}`);
  const event = (each) =>
    row([[make("b", each.id), ` ${clock(each.start)}`, make("small", each.description)]], leadingTo(each));
  const table = new Table("events", [], events, event, ({ id }) => id);
  return part("Screening", make("p", `${counts.join(". ")}.`), events.length > 0 && table.node);
}
