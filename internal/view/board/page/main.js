// The frame: it keeps the state current, and draws the list of runs and the screen that the address names.
import {closedText, get, pause, runPath} from "./api.js";
import {update} from "./dom.js";
import {loadDrafts} from "./drafts.js";
import {asEdited} from "./edited.js";
import {isLive, problem} from "./parts.js";
import {keepPlace} from "./reader.js";
import {rosterPage} from "./roster.js";
import {runPage} from "./run.js";
import {loadRuns, runList} from "./runs.js";
import {address, drawWith, forgetResources, redraw, state} from "./state.js";
import {taskPage} from "./task.js";

const main = document.querySelector("main");

let screen = "";
let leaving = new AbortController();

function draw() {
  const {catalog} = state;
  update(document.querySelector("#closed"), state.closed && problem(closedText),
    state.draftTrouble && problem(`What you have just typed is not saved. ${state.closed ? "" : state.draftTrouble}`));
  if (!catalog || !state.drafts) return;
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
    const {changed, closed} = await loadRuns().then((changed) => ({changed, closed: false}), () => ({closed: true}));
    if (state.closed && !closed) reconnected();
    if (changed || closed !== state.closed || state.view && isLive(state.view.report)) redraw();
    state.closed = closed;
  }
}

// reconnected is for a board that was only out of reach, as behind a tunnel that broke.
function reconnected() {
  state.outcomes.forEach((outcome) => outcome.error?.message === closedText && delete outcome.error);
  loadDrafts();
}

document.querySelector("#skip").onclick = () => main.focus();
drawWith(() => keepPlace(draw));
loadDrafts();
followRuns();
