// Bringing a drawn change up to date. Whatever is still there keeps its element: a file stays open or shut,
// and a line keeps its selection and can be held still, though it has a new number or its file a new name.
import {update} from "./dom.js";

const lineHeight = 19;

// renew makes the change that is shown, if one is, match the fresh one, and returns it.
export function renew(shown, fresh) {
  const [contents, ...files] = fresh.children;
  if (!shown) {
    files.forEach(furnish);
    return fresh;
  }
  const earlier = predecessors([...shown.querySelectorAll(".file")], files);
  update(shown, morph(shown.firstElementChild, contents),
    files.map((file, i) => earlier[i] ? renewFile(earlier[i], file) : furnish(file)));
  return shown;
}

function furnish(file) {
  estimateHeight(file);
  const button = document.createElement("button");
  file.append(Object.assign(button, {className: "whole", textContent: "Comment on this file"}));
  return file;
}

function estimateHeight(file) {
  file.querySelector(".lines").style.containIntrinsicHeight = `auto ${file.dataset.lines * lineHeight}px`;
}

const rowsOf = (file) => [...file.querySelector(".lines").children];

const linesOf = (file) => rowsOf(file).filter((row) => row.matches(".line, .hunk"));

// wording is what a line is known by. The heading of a hunk changes with every edit above it.
const wording = (line) => line.matches(".hunk") ? "@" : `${line.matches(".removed") ? "-" : "+"}${line.textContent}`;

// predecessors finds each file among the old ones: by its path or else, since it may be renamed, by its lines.
function predecessors(old, files) {
  const byPath = Map.groupBy(old, (file) => file.dataset.path);
  const namesakes = files.map((file) => byPath.get(file.dataset.path)?.shift());
  const gone = new Map([...byPath.values()].flat().map((file) => [file, linesOf(file).map(wording)]));
  return namesakes.map((namesake, i) => {
    if (namesake || gone.size === 0) return namesake;
    const words = new Set(linesOf(files[i]).map(wording));
    const isMostlyKept = (lines) => lines.filter((line) => words.has(line)).length > (lines.length + 1) / 2;
    const former = [...gone.keys()].find((file) => isMostlyKept(gone.get(file)));
    gone.delete(former);
    return former;
  });
}

function renewFile(file, fresh) {
  if (file.dataset.digest === fresh.dataset.digest) return file;
  const [before, after] = [file, fresh].map(linesOf);
  const pairs = pair(before.map(wording), after.map(wording));
  const oldLines = new Map(after.map((line, i) => [line, before[pairs[i]]]));
  const oldFindings = new Map([...file.querySelectorAll(".finding")].map((finding) => [finding.id, finding]));
  const rows = rowsOf(fresh).map((row) => {
    const old = oldLines.get(row) ?? oldFindings.get(row.id);
    return old ? [morph(old, row), commentsUnder(old)] : row;
  });
  update(file.querySelector(".lines"), rows);
  morph(file.firstElementChild, fresh.firstElementChild);
  Object.assign(file.dataset, fresh.dataset);
  estimateHeight(file);
  return file;
}

const commentsUnder = ({nextElementSibling: next}) => next?.matches(".comment") ? [next, ...commentsUnder(next)] : [];

// pair gives, for each text of after, its index in before, if it has one. A text that each side has just once is the
// same line, and so is an equal neighbour of such a line, or of the start or the end.
function pair(before, after) {
  const [onceBefore, onceAfter] = [before, after].map((texts) =>
    texts.reduce((once, text, i) => once.set(text, once.has(text) ? undefined : i), new Map()));
  const pairs = after.map((text) => onceAfter.get(text) === undefined ? undefined : onceBefore.get(text));
  const taken = new Set(pairs);
  function join(i, j) {
    if (pairs[i] !== undefined || taken.has(j) || before[j] !== after[i]) return;
    pairs[i] = j;
    taken.add(j);
  }
  const last = after.length - 1;
  for (let i = 0; i <= last; i++) join(i, i === 0 ? 0 : pairs[i - 1] + 1);
  for (let i = last; i >= 0; i--) join(i, i === last ? before.length - 1 : pairs[i + 1] - 1);
  return pairs;
}

const kindOf = (node) => [node.nodeName, node.id, node.className, node.dataset?.path].join();

// morph gives a node the attributes and the content of a fresh one, but leaves it to the reader what is open.
function morph(node, fresh) {
  if (!node) return fresh;
  if (node.isEqualNode(fresh)) return node;
  if (node instanceof Text) return Object.assign(node, {data: fresh.data});
  for (const {name, value} of fresh.attributes) if (name !== "open") node.setAttribute(name, value);
  const old = Map.groupBy(node.childNodes, kindOf);
  update(node, [...fresh.childNodes].map((child) => morph(old.get(kindOf(child))?.shift(), child)));
  return node;
}
