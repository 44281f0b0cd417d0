// The subtasks as a graph: each stands to the right of what it depends on, in its squad's lane.
import {h} from "./dom.js";
import {badge, tone} from "./parts.js";

const node = {width: 264, height: 96};
const gap = {x: 44, y: 12};
const laneHeading = 28;

// depths counts only the dependencies that are shown. A plan that is being edited may have a cycle.
function depths(subtasks) {
  const byID = new Map(subtasks.map((s) => [s.id, s]));
  const known = new Map();
  const depth = (id) => {
    if (known.has(id)) return known.get(id);
    known.set(id, -1); // ends a cycle
    known.set(id, Math.max(-1, ...byID.get(id).depends_on.filter((d) => byID.has(d)).map(depth)) + 1);
    return known.get(id);
  };
  return depth;
}

function layOut(subtasks) {
  const depth = depths(subtasks);
  const groups = Map.groupBy(subtasks, (s) => s.squad);
  const places = new Map();
  const lanes = [];
  let top = 0;
  for (const [squad, members] of groups) {
    if (squad || groups.size > 1) {
      lanes.push({squad, top});
      top += laneHeading;
    }
    const filled = [];
    for (const {id} of members) {
      const column = depth(id);
      const row = filled[column] ?? 0;
      filled[column] = row + 1;
      places.set(id, {x: column * (node.width + gap.x), y: top + row * (node.height + gap.y)});
    }
    top += Math.max(...filled.filter(Boolean)) * (node.height + gap.y);
  }
  return {places, lanes, height: top - gap.y, right: Math.max(...[...places.values()].map((p) => p.x)) + node.width};
}

// route passes a column in the gutter under its row, where it cannot be taken for an edge of the card there.
function route(from, to) {
  const bend = (x, y1, y2) => `C${x + gap.x / 2} ${y1} ${x + gap.x / 2} ${y2} ${x + gap.x - 6} ${y2}`;
  const [x1, y1, x2, y2] = [from.x + node.width, from.y + node.height / 2, to.x - gap.x, to.y + node.height / 2];
  const gutter = from.y + node.height + gap.y / 2;
  const way = x1 === x2 ? bend(x1, y1, y2) : `${bend(x1, y1, gutter)} H${x2} ${bend(x2, gutter, y2)}`;
  return `M${x1} ${y1} ${way} h5 m-5 -4 l5 4 l-5 4`;
}

const edges = (subtasks, places) => h("svg", {ariaHidden: true}, subtasks.map((subtask) =>
  subtask.depends_on.filter((id) => places.has(id)).map((id) => h("path", {d: route(places.get(id), places.get(subtask.id))}))));

function laneLabel({squad, top}, squads) {
  const state = squads.find((s) => s.id === squad);
  return h("div.lane", {key: squad, style: {top: `${top}px`}}, h("strong", {}, squad ?? "no squad"),
    state && ` ${state.passed} of ${state.subtasks} passed`,
    state && state.acceptance !== "none" && [" · acceptance ", badge(state.acceptance)]);
}

function card(subtask, {x, y}, chosen, choose) {
  const writer = [subtask.executor ? `by ${subtask.executor}` : subtask.tier && `${subtask.tier} tier`, subtask.attempts > 1 && `attempt ${subtask.attempts}`];
  const waits = subtask.waits_for.length > 0 && `waits for ${subtask.waits_for.join(", ")}`;
  return h(`button.node.${tone(subtask.status)}`, {
    key: subtask.id,
    ariaPressed: subtask.id === chosen,
    title: subtask.depends_on.length ? `depends on ${subtask.depends_on.join(", ")}` : "",
    style: {left: `${x}px`, top: `${y}px`, width: `${node.width}px`, height: `${node.height}px`},
    onclick: () => choose(subtask.id),
  },
  h("span.spread", {}, h("strong", {}, subtask.id.replace(":", "")), badge(subtask.status)),
  h("span", {}, subtask.title),
  h("span.quiet", {}, writer.filter(Boolean).join(" · ")),
  h("span.quiet", {}, waits || subtask.verifier && `verifier ${subtask.verifier}`));
}

// merge is the integration, drawn as a subtask that depends on all that nothing else does.
const merge = (subtasks, status) => ({
  id: ":integration", title: "Merge, gates and review", status, waits_for: [],
  depends_on: subtasks.map((s) => s.id).filter((id) => !subtasks.some((s) => s.depends_on.includes(id))),
});

const followed = new WeakMap(); // of each graph's frame: the card that it last turned to

// follow scrolls sideways as the work moves on, unless the reader has scrolled away from it.
function follow() {
  const frame = document.querySelector(".scroll:has(.graph)");
  if (!frame) return;
  const last = followed.get(frame);
  const next = frame.querySelector(".node.busy") ?? last ?? frame.querySelector(".node[aria-pressed=true]");
  if (!next || next === last) return;
  followed.set(frame, next);
  const left = (card) => card.offsetLeft - frame.scrollLeft;
  const hasLookedAway = last?.isConnected && (left(last) + node.width < 0 || left(last) > frame.clientWidth);
  const isWhole = left(next) >= 0 && left(next) + node.width <= frame.clientWidth;
  if (!hasLookedAway && !isWhole) frame.scrollLeft = next.offsetLeft - (frame.clientWidth - node.width) / 2;
}

export function graph(subtasks, view, chosen, choose) {
  const {places, lanes, height, right} = layOut(subtasks);
  const cards = subtasks.length > 1 ? [...subtasks, merge(subtasks, view.integration)] : subtasks;
  places.set(":integration", {x: right + gap.x, y: (height - node.height + (lanes.length && laneHeading)) / 2});
  const width = Math.max(...cards.map((s) => places.get(s.id).x)) + node.width;
  queueMicrotask(follow); // once it is in the document
  return h("div.scroll", {}, h("div.graph", {style: {minWidth: `${width}px`, height: `${height + gap.y}px`}},
    edges(cards, places),
    lanes.map((lane) => laneLabel(lane, view.report.squads)),
    cards.map((s) => card(s, places.get(s.id), chosen, choose))));
}
