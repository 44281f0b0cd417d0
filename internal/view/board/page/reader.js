// The reader's place: when the page changes, it scrolls so that what they are looking at stays where it is.
// The browser's own anchoring is off. It knows nothing of a selection or a click, and not every browser has it.

const main = document.querySelector("main");

// The heights in the window at which the reader may be looking, the likeliest first.
const glances = [0.5, 0.4, 0.6, 0.25, 0.75, 0.05, 0.95];

let marks = []; // what to hold still, the best first, each with where it was on the page
let touched = null; // what the reader pressed or was led to, until they scroll
let scrolled = 0; // scrollY, as this module last saw or set it
let remainder = 0; // the part of a pixel by which the last scroll fell short

// keepPlace makes a change to the page, and returns what that returns.
export function keepPlace(change) {
  const reselect = noteSelection();
  settle();
  leaveRoom(scrollY);
  const result = change();
  reselect();
  if (marks.length > 0) { // to measure costs a layout
    restore();
    marks = marks.map(({element}) => markOf(element));
    leaveRoom(scrollY);
  }
  return result;
}

// show scrolls to an element, and holds it there while what is around it loads.
export function show(element, block) {
  element.scrollIntoView({block});
  touch(element);
}

function touch(element) {
  touched = element;
  scrolled = scrollY;
  mark();
}

function settle() {
  if (scrollY !== scrolled) { // the reader has chosen a new place
    touched = null;
    remainder = 0;
  }
  scrolled = scrollY;
  restore();
  mark();
}

// mark leaves out the glances at the top of the page, where the reader would rather see the news come in.
function mark() {
  const {anchorNode, isCollapsed} = getSelection();
  const selected = !isCollapsed && (anchorNode instanceof Element ? anchorNode : anchorNode.parentElement);
  const typedIn = document.activeElement.closest("input, textarea");
  const seen = scrollY > 0 ? glances.map((share) => elementAt(share * innerHeight)) : [];
  marks = [touched, selected, typedIn, ...seen, ...lineage(seen[0])]
    .filter((element) => element && element !== main && main.contains(element))
    .map(markOf);
}

// restore undoes the move of the best mark that was in view and is still there.
function restore() {
  const best = marks.find(({element, top, bottom}) =>
    bottom > scrollY && top < scrollY + innerHeight && element.checkVisibility());
  const move = best ? markOf(best.element).top - best.top : 0;
  if (Math.abs(move) < 0.1) return;
  const wanted = scrollY + move + remainder;
  leaveRoom(wanted);
  scrollBy(0, wanted - scrollY);
  scrolled = scrollY;
  remainder = (wanted - scrollY) % 1;
}

// leaveRoom keeps the page long enough to be scrolled to top, however much goes from its end.
function leaveRoom(top) {
  document.body.style.minHeight = `${Math.floor(top) + document.documentElement.clientHeight}px`;
}

function markOf(element) {
  const {top, bottom} = element.getBoundingClientRect();
  return {element, top: top + scrollY, bottom: bottom + scrollY};
}

const lineage = (element) => element ? [element, ...lineage(element.parentElement)] : [];

function elementAt(y) {
  const {left, width} = main.getBoundingClientRect();
  const hit = document.elementFromPoint(left + width / 2, y);
  return innermost(main.contains(hit) ? hit : main, y);
}

// innermost goes down to what is at the height y, or comes next after a gap there.
function innermost(element, y) {
  const reaches = (child) => child.getBoundingClientRect().bottom > y && child.checkVisibility();
  const child = [...element.children].find(reaches);
  return child ? innermost(child, y) : element;
}

// noteSelection returns a function that brings the selection back, since moving a node clears it.
function noteSelection() {
  const {anchorNode, anchorOffset, focusNode, focusOffset, isCollapsed} = getSelection();
  const has = (node, offset) => node.isConnected && offset <= (node.length ?? node.childNodes.length);
  return () => {
    const isLost = !isCollapsed && getSelection().isCollapsed;
    if (isLost && has(anchorNode, anchorOffset) && has(focusNode, focusOffset)) {
      getSelection().setBaseAndExtent(anchorNode, anchorOffset, focusNode, focusOffset);
    }
  };
}

main.addEventListener("pointerdown", ({target, clientY}) => touch(innermost(target, clientY)), {capture: true});
main.addEventListener("keydown", ({target}) => touch(target), {capture: true});
addEventListener("scroll", settle);
// A file of a diff gets its true height only when it comes into view.
new ResizeObserver(settle).observe(main);
