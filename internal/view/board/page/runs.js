// The list of runs.
import {input, options} from "./controls.js";
import {h} from "./dom.js";
import {badge, count, list, quiet} from "./parts.js";
import {draft, setDraft} from "./state.js";

const pageOfRuns = 50;

const day = new Intl.DateTimeFormat([], {weekday: "short", year: "numeric", month: "short", day: "numeric"});
const clock = new Intl.DateTimeFormat([], {timeStyle: "short"});

// shortName is as little of the end of a project's path as tells it from the others.
function shortName(project, projects) {
  const parts = project.split("/");
  const endings = parts.map((_, i) => parts.slice(-1 - i).join("/"));
  return endings.find((ending) => !projects.some((other) => other !== project && other.endsWith(`/${ending}`))) ?? project;
}

export function runList({runs, skipped, project}, current) {
  const words = draft("search").toLowerCase().split(/\s+/);
  const status = draft("status");
  const matches = (row) => words.every((word) => `${row.task} ${row.run} ${row.project}`.toLowerCase().includes(word));
  const found = runs.filter((row) => (!status || row.status === status) && matches(row));
  const shown = draft("shown", pageOfRuns);
  const projects = [...new Set([project, ...runs.map((row) => row.project)])];
  const statuses = [...new Set([...runs.map((row) => row.status), status].filter(Boolean))].sort();
  const link = (row) => h("a.run", {key: row.run, href: `#/run/${encodeURIComponent(row.run)}`, ariaCurrent: row.run === current ? "page" : null},
    h("span.title", {}, row.title),
    h("span.quiet", {title: row.project}, badge(row.status), " ", clock.format(new Date(row.started)),
      row.project !== project && ` · ${shortName(row.project, projects)}`));
  const days = Map.groupBy(found.slice(0, shown), (row) => day.format(new Date(row.started)));
  return [
    skipped.length > 0 && h("details.skipped", {}, h("summary", {}, `${count(skipped.length, "run")} skipped`), list(skipped)),
    h("div.finder", {},
      input("input", "search", {type: "search", name: "search", placeholder: "Search runs", ariaLabel: "Search runs"}),
      input("select", "status", {name: "status", ariaLabel: "Status"}, options([["", "any status"], ...statuses]))),
    [...days].map(([date, rows]) => h("div", {key: date}, h("h2", {}, date), rows.map(link))),
    found.length === 0 && quiet(runs.length > 0 ? "No run matches." : "No run yet."),
    found.length > shown && h("button", {onclick: () => setDraft("shown", shown + pageOfRuns)}, "Show older runs"),
  ];
}
