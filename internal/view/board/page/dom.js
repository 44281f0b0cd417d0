// The page is described afresh for each state, and update makes the document match it in place.
// A string only ever becomes a text node.

// What could reorder or hide its neighbours: control characters and direction overrides.
const unprintable = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const described = Symbol("an element, which no data can pass for");

const svgTags = ["svg", "path"];

// h("p.quiet", {properties}, children...) describes an element. Its key tells it from its siblings over time.
export function h(name, {key, ...properties}, ...children) {
  const [tag, ...classes] = name.split(".");
  if (classes.length > 0) properties.className = classes.join(" ");
  return {[described]: true, tag, key, kind: `${tag}.${classes[0]}`, properties, children};
}

const drawn = new WeakMap(); // of each node that was made here: its identity and its properties

// update gives parent these children. A node that stays is never made again or moved without need, so that
// the focus, a selection, a click in progress and the reader's place all last. A DOM node is taken as it is.
export function update(parent, ...children) {
  const existing = new Map([...parent.childNodes].map((node) => [drawn.get(node)?.identity, node]));
  const seen = new Map();
  const nodes = children.flat(Infinity).filter((child) => child || child === 0).map((child) => {
    if (child instanceof Node) return child;
    const kind = child[described] ? `${child.kind} ${child.key ?? ""}` : "text";
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    const identity = `${kind} ${seen.get(kind)}`;
    return (child[described] ? updateElement : updateText)(existing.get(identity), child, identity);
  });
  const wanted = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!wanted.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function updateText(node = document.createTextNode(""), value, identity) {
  const text = String(value).replace(unprintable, "");
  if (!text.startsWith(node.data)) node.data = text;
  else if (text !== node.data) node.appendData(text.slice(node.length)); // growing output keeps a selection in it
  drawn.set(node, {identity});
  return node;
}

function updateElement(element, {tag, properties, children}, identity) {
  element ??= svgTags.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  const before = drawn.get(element)?.properties ?? {};
  update(element, children); // first, since a select's value is one of its options
  for (const name of Object.keys({...before, ...properties})) {
    const value = properties[name];
    const now = ["value", "checked"].includes(name) ? element[name] : before[name]; // the user changes these two
    if (value === now) continue;
    if (name === "style") Object.assign(element.style, value);
    else if (name === "d") element.setAttribute(name, value);
    else element[name] = value ?? (typeof now === "string" ? "" : null);
  }
  drawn.set(element, {identity, properties});
  return element;
}
