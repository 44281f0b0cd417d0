// The frame: it keeps the state current, and draws the list of runs and the screen that the address names.
import {closedText, get, pause, runPath} from "./api.js";
import {update} from "./dom.js";
import {asEdited} from "./edited.js";
import {isLive, problem} from "./parts.js";
import {keepPlace} from "./reader.js";
import {rosterPage} from "./roster.js";
import {runPage} from "./run.js";
import {runList} from "./runs.js";
import {address, drawWith, forgetResources, redraw, state} from "./state.js";
import {taskPage} from "./task.js";

const main = document.querySelector("main");

let screen = "";
let leaving = new AbortController();

function draw() {
  const {catalog} = state;
  update(document.querySelector("#closed"), state.closed && problem(closedText));
  if (!catalog) return;
  if (!address().page) history.replaceState(null, "", catalog.runs[0] ? `#/run/${encodeURIComponent(catalog.runs[0].run)}` : "#/new");
  const {page, run} = address();
  if (screen !== `${page}/${run}`) enter(page, run);
  const {view, trouble} = state;
  document.title = view ? `${view.report.status} · ${view.title}` : "team board";
  update(document.querySelector("#runs"), runList(catalog, run));
  if (page === "run") update(main, trouble && trouble !== closedText && problem(trouble), view && runPage(asEdited(view)));
  else update(main, page === "roster" ? rosterPage(catalog.project) : taskPage(catalog.project));
}

function enter(page, run) {
  if (screen) {
    main.focus();
    scrollTo(0, 0);
  }
  screen = `${page}/${run}`;
  leaving.abort();
  leaving = new AbortController();
  forgetResources();
  Object.assign(state, {view: null, trouble: "", confirming: ""});
  if (page === "run") followRun(run, leaving.signal);
}

async function followRun(run, signal) {
  while (!signal.aborted) {
    const news = await get(`${runPath(run)}?seen=${state.view?.version ?? ""}`, signal)
      .then((view) => ({view, received: Date.now(), trouble: ""}), (error) => ({trouble: error.message}));
    if (signal.aborted) return;
    if (news.view && state.view && isLive(state.view.report) && !isLive(news.view.report)) {
      state.outcomes.forEach((outcome) => delete outcome.said); // it spoke of work that has now ended
    }
    Object.assign(state, news);
    redraw();
    if (news.trouble) await pause(2000);
  }
}

// followRuns is also the clock of a live run's times and output.
async function followRuns() {
  for (;; await pause(1000)) {
    if (state.catalog && document.hidden) continue;
    const news = await get("runs").then((catalog) => ({catalog, closed: false}), () => ({closed: true}));
    const same = JSON.stringify([news.catalog, news.closed]) === JSON.stringify([state.catalog, state.closed]);
    Object.assign(state, news);
    if (!same || state.view && isLive(state.view.report)) redraw();
  }
}

document.querySelector("#skip").onclick = () => main.focus();
drawWith(() => keepPlace(draw));
followRuns();
