// Keyboard access. A set of items is one stop for Tab, and the arrow keys move within it.

/** @typedef {HTMLElement|SVGElement} Item */

/** The attributes of an item that Enter and Space click. @param {string} label */
const itemAttributes = label => ({'role': 'button', 'tabindex': -1, 'aria-label': label});

/** @param {Element} group */
function itemsOf(group) { return /** @type {Item[]} */ ([...group.querySelectorAll('[tabindex]:not([hidden])')]); }

/** Makes an item the one at which Tab enters its group. @param {Element} group @param {Item|undefined} item */
function setTabStop(group, item) {
  if (!item) return;
  group.querySelector('[tabindex="0"]')?.setAttribute('tabindex', '-1');
  item.setAttribute('tabindex', '0');
}

/** @param {Element} element @returns {Point} */
function middleOf(element) {
  const {x, y, width, height} = element.getBoundingClientRect();
  return {x: x + width / 2, y: y + height / 2};
}

/** Prefers an item that lies straight on to a nearer one at the side. @param {Item[]} items @param {Item} from @param {number} down 1 or -1. */
function nextInColumn(items, from, down) {
  const sidewaysCost = 4;
  const start = middleOf(from);
  let best = from;
  let least = Infinity;
  for (const item of items) {
    const {x, y} = middleOf(item);
    const ahead = (y - start.y) * down;
    const cost = ahead + sidewaysCost * Math.abs(x - start.x);
    if (ahead > 1 && cost < least) [best, least] = [item, cost];
  }
  return best;
}

/** Left and right go through every item in the order of the page. @param {Item[]} items @param {Item} from @param {string} key */
function itemFor(items, from, key) {
  const index = items.indexOf(from);
  switch (key) {
    case 'ArrowLeft': return items.at(index - 1);
    case 'ArrowRight': return items[(index + 1) % items.length];
    case 'ArrowUp': return nextInColumn(items, from, -1);
    case 'ArrowDown': return nextInColumn(items, from, 1);
    case 'Home': return items[0];
    case 'End': return items.at(-1);
    default: return undefined;
  }
}

/**
 * Lets the keyboard reach the elements under group that have a tabindex.
 * @template {Element} E
 * @param {E} group
 */
function withArrowKeys(group) {
  setTabStop(group, itemsOf(group)[0]);
  // Chromium would make an SVG element that listens for the focus a stop of its own.
  if (group instanceof SVGElement) group.setAttribute('tabindex', '-1');
  group.addEventListener('focusin', ({target}) => target !== group && setTabStop(group, /** @type {Item} */ (target)));
  group.addEventListener('keydown', event => {
    const {key, altKey, ctrlKey, metaKey} = /** @type {KeyboardEvent} */ (event);
    const item = /** @type {Item} */ (event.target);
    if (altKey || ctrlKey || metaKey) return;
    const next = itemFor(itemsOf(group), item, key);
    const clicks = key === 'Enter' || key === ' ';
    if (next || clicks) event.preventDefault();
    if (clicks) item.dispatchEvent(new MouseEvent('click', {bubbles: true}));
    next?.focus();
  });
  return group;
}

/** A link may remove or hide itself. The focus then goes to the details of where it led. */
function recoverFocus() {
  const focused = document.activeElement;
  if (focused !== document.body && focused?.checkVisibility()) return;
  byId(shownTab.value === 'memory' ? 'event-details' : 'details').focus({preventScroll: true});
}
