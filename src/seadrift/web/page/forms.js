// Reading forms, and filling in what the server offers and the data suggest.

import { data } from "./data.js";
import { $, fill, make } from "./dom.js";

const USUAL_HOURS = 72;

/** By name, without blanks. */
export function valuesOf(form) {
  const entries = [...new FormData(form)].filter(([, text]) => text.trim());
  const typed = ([name, text]) => [name, form.elements[name].type === "number" ? Number(text) : text.trim()];
  return Object.fromEntries(entries.map(typed));
}

/** The models and objects, each into the list that asks for them. */
export function offerChoices(form) {
  for (const select of form.querySelectorAll("[data-offers]")) {
    const { offers } = select.dataset,
      chosen = select.value;
    const choices = offers === "objects" ? data.about.objects : data.about.models[offers];
    const option = ({ name, about }) =>
      make("option", { value: name, selected: name === chosen }, offers === "objects" ? about : name);
    fill(select, choices.map(option));
    const help = $(`[data-about=${select.name}]`, form);
    if (help) (select.onchange = () => fill(help, choices[select.selectedIndex].about))();
  }
}

/** What the user has put there stays. */
export function suggest(input, value) {
  const { suggested = "" } = input.dataset;
  if (input.value === suggested && value !== suggested) input.value = input.dataset.suggested = value;
}

export const timeField = (time) => new Date(time).toISOString().slice(0, 16);

/** A start and a duration that the forcing covers, or that lie past its end if it is to be extended. */
export function suggestRun({ at, hours, extend, window }, backward = false) {
  const end = extend?.checked && !backward && data.span("currents")?.[1];
  const start = end || data.start(backward);
  if (Number.isFinite(start)) suggest(at, timeField(backward || end ? start : Math.ceil(start / 60e3) * 60e3));
  const wait = window?.selectedOptions[0].dataset.hours ?? 0;
  const left = end ? 24 : data.hoursLeft(at.valueAsNumber, backward) - wait;
  suggest(hours, String(left >= 1 ? Math.min(left, USUAL_HOURS) : USUAL_HOURS));
}
