// Starts the page, and keeps the views in step with the data.

import { connection } from "./api.js";
import { data } from "./data.js";
import { complain, listDatasets } from "./dataset_list.js";
import { $, fill } from "./dom.js";
import { gripSheet } from "./sheet.js";
import { stage } from "./stage.js";
import { runTabs } from "./tabs.js";
import { acceptFiles } from "./uploads.js";
import { CurrentsView } from "./views/currents.js";
import { DebrisView } from "./views/debris.js";
import { FleetView } from "./views/fleet.js";
import { ForecastView } from "./views/forecast.js";
import { PlanView } from "./views/plan.js";

const KINDS = { forecast: ForecastView, debris: DebrisView, fleet: FleetView, plan: PlanView, currents: CurrentsView };
const views = Object.fromEntries(Object.entries(KINDS).map(([name, Kind]) => [name, new Kind(name)]));

let inUse = null;

function changed() {
  listDatasets();
  complain(null);
  $("#welcome").hidden = !data.synthetic || "welcomed" in localStorage;
  const before = inUse;
  inUse = JSON.stringify(data.inUse);
  if (inUse === before) return;
  for (const view of Object.values(views)) view.reset();
  const usual = data.about.watch ? "fleet" : data.tracks ? "forecast" : "debris";
  if (stage.owner) stage.owner.open();
  else runTabs(usual, (name) => (views[name].open(), $(".scroller").scrollTo(0, 0)));
}

function refreshed() {
  listDatasets();
  inUse = JSON.stringify(data.inUse);
  for (const view of Object.values(views)) if (!view.lack) view.edited();
  stage.owner.draw("never");
}

data.addEventListener("change", changed);
data.addEventListener("refresh", refreshed);
connection.addEventListener("gone", () => fill($("#gone"), connection.sentence));
connection.addEventListener("back", () => (fill($("#gone")), data.load().catch(complain)));
addEventListener("focus", () => data.refresh());
$("#welcome button").onclick = () => ($("#welcome").hidden = localStorage.welcomed = true);
$("#skip").onclick = () => stage.focus();
acceptFiles();
gripSheet();
data.load().catch(complain);
