// The list of runs.
import {get} from "./api.js";
import {options} from "./controls.js";
import {h} from "./dom.js";
import {badge, count, list, quiet} from "./parts.js";
import {redraw, state} from "./state.js";

const pageOfRuns = 50;

const day = new Intl.DateTimeFormat([], {weekday: "short", year: "numeric", month: "short", day: "numeric"});
const spelledDay = new Intl.DateTimeFormat([], {dateStyle: "full"});
const isoDay = new Intl.DateTimeFormat("sv", {dateStyle: "short"}); // Sweden writes 2031-12-24
export const moment = new Intl.DateTimeFormat([], {dateStyle: "medium", timeStyle: "short"});

// loadRuns brings the list up to date, and reports whether it has changed. The board searches the whole tasks.
export async function loadRuns() {
  const {search} = state.finder;
  const catalog = await get(`runs?${new URLSearchParams({search})}`);
  if (search !== state.finder.search) return false; // a newer answer is on its way
  const changed = JSON.stringify(catalog) !== JSON.stringify(state.catalog);
  state.catalog = catalog;
  return changed;
}

function narrow(changes) {
  Object.assign(state.finder, changes);
  loadRuns().then(redraw, redraw);
  redraw();
}

function matches(row, words) {
  const days = [day, spelledDay, isoDay].map((format) => format.format(new Date(row.started)));
  const known = [row.task, row.run, row.kind, row.project, ...days].join(" ").toLowerCase();
  return words.every((word) => known.includes(word) || row.found?.includes(word));
}

// shortName is as little of the end of a project's path as tells it from the others.
function shortName(project, projects) {
  const parts = project.split("/");
  const endings = parts.map((_, i) => parts.slice(-1 - i).join("/"));
  return endings.find((ending) => !projects.some((other) => other !== project && other.endsWith(`/${ending}`))) ?? project;
}

export function runList({runs, skipped, project}, current) {
  const {search, status, pages} = state.finder;
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const found = runs.filter((row) => (!status || row.status === status) && (words.length === 0 || matches(row, words)));
  const shown = pages * pageOfRuns;
  const projects = [...new Set([project, ...runs.map((row) => row.project)])];
  const statuses = [...new Set([...runs.map((row) => row.status), status].filter(Boolean))].sort();
  const link = (row) => h("a.run", {key: row.run, href: `#/run/${encodeURIComponent(row.run)}`, ariaCurrent: row.run === current ? "page" : null},
    h("span.title", {}, row.title),
    h("div.quiet", {title: row.project}, badge(row.status), ` ${row.kind} · ${shortName(row.project, projects)}`),
    h("div.quiet", {}, moment.format(new Date(row.started))));
  const oninput = ({target}) => narrow({[target.name]: target.value});
  const days = Map.groupBy(found.slice(0, shown), (row) => day.format(new Date(row.started)));
  return [
    skipped.length > 0 && h("details.skipped", {}, h("summary", {}, `${count(skipped.length, "run")} skipped`), list(skipped)),
    h("div.finder", {},
      h("input", {type: "search", name: "search", value: search, oninput, placeholder: "Search runs", ariaLabel: "Search runs"}),
      h("select", {name: "status", value: status, oninput, ariaLabel: "Status"}, options([["", "any status"], ...statuses]))),
    [...days].map(([date, rows]) => h("div", {key: date}, h("h2", {}, date), rows.map(link))),
    found.length === 0 && quiet(runs.length > 0 ? "No run matches." : "No run yet."),
    found.length > shown && h("button", {onclick: () => narrow({pages: pages + 1})}, "Show older runs"),
  ];
}
