// The tabs. The address remembers which is open.

import { raiseSheet } from "./sheet.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };
const tabs = [...document.querySelectorAll("[role=tab]")];
const nameOf = (tab) => tab.getAttribute("aria-controls");

/** Opens the one that the address names, or else `usual`. `onOpen` gets each one's name. */
export function runTabs(usual, onOpen) {
  const open = (chosen) => {
    for (const tab of tabs) {
      Object.assign(tab, { ariaSelected: tab === chosen, tabIndex: tab === chosen ? 0 : -1 });
      document.getElementById(nameOf(tab)).hidden = tab !== chosen;
    }
    history.replaceState(null, "", `#/${nameOf(chosen)}`);
    onOpen(nameOf(chosen));
  };
  tabs.forEach((tab, k) => {
    tab.onclick = () => (raiseSheet(), open(tab));
    tab.onkeydown = ({ key }) => {
      const next = { Home: tabs[0], End: tabs.at(-1) }[key] ?? (STEPS[key] && tabs.at((k + STEPS[key]) % tabs.length));
      if (next) (next.focus(), next.click());
    };
  });
  const named = (name) => tabs.find((tab) => nameOf(tab) === name);
  (onhashchange = () => open(named(location.hash.slice(2)) ?? named(usual)))();
}
