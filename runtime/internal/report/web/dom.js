// Making elements. Text only ever becomes a text node or an attribute's value, never markup.

/** @typedef {Record<string, string|number|((event: Event) => void)>} Attributes A function listens to the event of its name. */
/** @typedef {(Node|string)[]} Children */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Children} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else element.setAttribute(name, String(value));
  }
  children.forEach(child => element.append(child));
  return element;
}

/** @param {string} tag @param {Attributes} [attributes] @param {Children} [children] */
function html(tag, attributes = {}, children = []) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} [attributes] @param {Children} [children] */
function svg(tag, attributes = {}, children = []) {
  return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** @param {string} id */
function byId(id) { return /** @type {HTMLElement} */ (document.getElementById(id)); }

/** @param {string} id */
function inputById(id) { return /** @type {HTMLInputElement} */ (byId(id)); }

/** @param {Record<string, unknown>} wanted Class names, each with whether it applies. */
function classes(wanted) { return Object.keys(wanted).filter(name => wanted[name]).join(' '); }

/**
 * Gives a class to these elements, and to no others under root.
 * @param {Element} root @param {string} name @param {Element[]} elements
 */
function markOnly(root, name, elements) {
  root.querySelectorAll(`.${name}`).forEach(element => element.classList.remove(name));
  elements.forEach(element => element.classList.add(name));
}

/**
 * Scrolls an element to the middle of its pane, unless it is in sight.
 * @param {Element} pane @param {Element} element
 */
function reveal(pane, element) {
  const margin = 24;
  const outer = pane.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  if (inner.top < outer.top + margin || inner.bottom > outer.bottom - margin) {
    pane.scrollTop += inner.top - outer.top - Math.max(outer.height - inner.height, margin) / 2;
  }
  if (inner.width < outer.width && (inner.left < outer.left || inner.right > outer.right)) {
    pane.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  }
}

/** @param {string} text @param {() => void} follow */
function link(text, follow) {
  const click = () => {
    follow();
    recoverFocus();
  };
  return html('button', {class: 'link', click}, [text]);
}

/** @param {string} kind The name of a colour in the style sheet. @param {string} label */
function keyed(kind, label) { return html('span', {}, [html('i', {style: `background: var(--${kind})`}), label]); }

/**
 * @template {string} K
 * @param {[K, string][]} kinds
 * @param {Record<K, number>} counts
 * @param {number} whole The count that fills the bar.
 */
function stackedBar(kinds, counts, whole) {
  const present = kinds.filter(([kind]) => counts[kind] > 0);
  const title = present.map(([kind, label]) => `${label}: ${grouped(counts[kind])}`).join('\n');
  return html('div', {class: 'bar', title}, present.map(([kind]) =>
    html('span', {style: `width: ${100 * counts[kind] / whole}%; background: var(--${kind})`})));
}

/** @param {Children} headings @param {Children[]} rows */
function table(headings, rows) {
  const head = html('tr', {}, headings.map(heading => html('th', {}, [heading])));
  const body = rows.map(row => html('tr', {}, row.map(cell => html('td', {}, [cell]))));
  return html('table', {}, headings.length ? [head, ...body] : body);
}

/** A table that scrolls sideways by itself in a narrow window. @param {string} title @param {Children} headings @param {Children[]} rows */
function titledTable(title, headings, rows) {
  return rows.length ? [html('h2', {}, [title]), html('div', {class: 'scroller'}, [table(headings, rows)])] : [];
}

/** @param {string} id For a path's marker-end. */
function arrowhead(id) {
  const shape = {id, viewBox: '0 0 8 8', refX: 7, refY: 4, markerWidth: 8, markerHeight: 8};
  return svg('marker', {...shape, markerUnits: 'userSpaceOnUse', orient: 'auto-start-reverse'}, [svg('path', {d: 'M0 .5L8 4L0 7.5z'})]);
}

/** @param {Point[]} curve The four points of a cubic Bézier curve. */
function curvePath([start, ...rest]) { return `M${start.x} ${start.y}C${rest.map(p => `${p.x} ${p.y}`).join(' ')}`; }

/** @param {Point} at @param {number} count @param {number} radius */
function tokenMark(at, count, radius) {
  const circle = svg('circle', {cx: at.x, cy: at.y, r: count > 1 ? radius + 3 : radius});
  return count > 1 ? [circle, svg('text', {x: at.x, y: at.y + 3}, [String(count)])] : [circle];
}

