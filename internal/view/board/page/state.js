// All that the page is drawn from. Whoever changes any of it calls redraw.

export const state = {
  catalog: null, // the list of runs
  view: null, // the run that the address names
  received: 0, // when that came
  trouble: "", // why it cannot be read
  closed: false, // the board does not answer
  drafts: null, // by key, once they are loaded; see drafts.js
  draftTrouble: "", // why they cannot be saved
  finder: {search: "", status: "", pages: 1}, // what the list of runs is narrowed to
  outcomes: new Map(), // of the latest action, by the place where it is shown
  unfolded: new Set(),
  opened: {}, // the run, job and tab that the job's panel shows while the address names none
  confirming: "", // the action that has been asked about, and not yet taken
};

let draw;
let due = false;

export function drawWith(drawing) {
  draw = drawing;
  addEventListener("popstate", redraw);
  redraw();
}

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    draw();
  });
}

// address reads "#/run/RUN?job=…&tab=…". It holds all that the user has chosen to look at.
export function address() {
  const [path, query] = location.hash.split("?");
  const [, page = "", run = ""] = path.split("/");
  return {...Object.fromEntries(new URLSearchParams(query)), page, run};
}

function hashWith(changes) {
  const {page, run, ...chosen} = {...address(), ...changes};
  const query = new URLSearchParams(Object.entries(chosen).filter(([, value]) => value)).toString();
  return `#/${page}${run && `/${run}`}${query && `?${query}`}`;
}

export function go(changes) {
  history.pushState(null, "", hashWith(changes));
  state.confirming = "";
  redraw();
}

// chosen returns a part of the address. One that is missing is set to the default, so that news cannot change it later.
export function chosen(name, fallback) {
  if (!address()[name] && fallback) history.replaceState(null, "", hashWith({[name]: fallback}));
  return address()[name];
}

const resources = new Map();

// resource returns the {value, error} of load. A new version loads it again, and the old value stands until then.
// With no version it stays as it is.
export function resource(key, version, load) {
  if (!resources.has(key)) resources.set(key, {});
  const entry = resources.get(key);
  if (version !== undefined && !entry.loading && entry.version !== version) {
    Object.assign(entry, {loading: true, version});
    load(entry.value)
      .then((value) => ({value, error: null}), (error) => ({error}))
      .then((result) => {
        Object.assign(entry, result, {loading: false});
        redraw();
      });
  }
  return entry;
}

export const forgetResources = () => resources.clear();
