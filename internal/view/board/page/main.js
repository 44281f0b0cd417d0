// The frame: the list of runs, and the page that the address names.
import {get, pause} from "./api.js";
import {badge, count, fill, h, list, paint, quiet} from "./dom.js";
import {rosterPage} from "./roster.js";
import {runPage} from "./run.js";
import {taskPage} from "./task.js";

const main = document.querySelector("main");
const offline = document.querySelector("#offline");
const pageOfRuns = 50;

let catalog = null;
let shown = pageOfRuns;
let current = "";
let leaving = new AbortController();

function route() {
  const [, page, id] = location.hash.split("/");
  leaving.abort();
  leaving = new AbortController();
  document.title = "team board";
  current = page === "run" ? id : page ? "" : catalog.runs[0]?.run;
  if (current) fill(main, runPage(current, leaving.signal));
  else fill(main, page === "roster" ? rosterPage(catalog.project) : taskPage(catalog.project));
  paintRuns();
}

function runLink(row) {
  const when = new Date(row.started).toLocaleString([], {month: "short", day: "numeric", hour: "2-digit", minute: "2-digit"});
  return h("a.run", {href: `#/run/${encodeURIComponent(row.run)}`, key: row.run, ariaCurrent: row.run === current ? "page" : null},
    h("span.title", {}, row.title),
    h("span.quiet", {}, badge(row.status), " ", when, row.project !== catalog.project && ` · ${row.project.split("/").pop()}`));
}

function showOlder() {
  shown += pageOfRuns;
  paintRuns();
}

function paintRuns() {
  const {runs, skipped} = catalog;
  paint(document.querySelector("#runs"), [catalog, current, shown], () => [
    skipped.length > 0 && h("details.skipped", {}, h("summary", {}, `${count(skipped.length, "run")} skipped`), list(skipped)),
    h("h2", {}, "Runs"),
    runs.length ? runs.slice(0, shown).map(runLink) : quiet("None yet."),
    runs.length > shown && h("button", {key: "older", onclick: showOlder}, "Show older runs"),
  ]);
}

async function followRuns() {
  for (;; await pause(1000)) {
    try {
      const first = !catalog;
      if (first || !document.hidden) catalog = await get("runs");
      offline.hidden = true;
      first ? route() : paintRuns();
    } catch {
      fill(offline, "The board does not answer. Start team board again, and open its new address.");
      offline.hidden = false;
    }
  }
}

document.querySelector("#skip").onclick = () => main.focus();
addEventListener("hashchange", () => {
  if (catalog) route();
  main.focus();
});
followRuns();
