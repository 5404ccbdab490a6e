// The page's data, as package report writes it, and what the views share about it.
// Go writes an empty list as null.

/**
 * @typedef {{cause: string, isFault: boolean, actors: ?number[], place: number, marks: ?{place: number, text: string}[]}} Finding
 * @typedef {{host: number, split: number, configuration: number, kernel: number, waiting: number, queued: number}} Time
 * @typedef {{id: number, start: number, end: number, time: Time}} Thread
 * @typedef {{name: string, on: string, fallbackReason: string, actors: number, calls: number, launches: number, cycles: number, speedup: number,
 *   hostCycles: number, configurationCycles: number, hostTakesOver: ?string[], loads: number, preloads: number, contextSwitches: number,
 *   versions: ?{name: string, calls: number, cycles: number}[]}} Kernel
 * @typedef {{kernel: string, version: string, place: number, iterations: number, interval: number, ownCycles: number, cause: string, explanation: string,
 *   remarks: ?{text: string, places: ?number[]}[]}} SourceLoop
 * @typedef {{name: string, count: number, percentiles: {percent: number, cycles: number}[], max: number}} Region
 * @typedef {{source: string, squareMillimetres: number, nanojoules: number, nanojoulesByEvent: Record<string, number>}} Estimates
 * @typedef {{loops: string[], function: string, share: number, taken: boolean, reason: string, speedup: number, kernel: string}} Candidate
 * @typedef {{endedEarly: string, candidates: ?Candidate[]}} Trial
 * @typedef {{source: string, array: string, kernel: string, accesses: number, scratchpadAccesses: number, misses: number[], stallCycles: number,
 *   dramBytes: number}} Accesses
 * @typedef {{caches: ?{name: string, hits: number, misses: number, prefetches: number, writeBacks: number}[], dramBytes: number,
 *   scratchpadAccesses: number, dmaBytes: number, accesses: ?Accesses[], omitted: number}} Hierarchy
 * @typedef {{exitStatus: number, cycles: number, threads: ?Thread[], kernels: ?Kernel[], regions: ?Region[], estimates: ?Estimates,
 *   hierarchy: ?Hierarchy, trial: ?Trial}} Run
 *
 * @typedef {{name: string, detail?: string, place: number, loop: number, first: number, unit: number,
 *   absorbed?: boolean, memory?: boolean, critical?: boolean, reason?: string}} Actor
 * @typedef {{from: number, to: number, role: string, back?: boolean, critical?: boolean, reason?: string}} Edge
 * @typedef {{parent: number, first: number, place: number, width: number, iterations: number, ownCycles: number, achieved: number, resourceBound: number,
 *   recurrenceBound: number, mapped: number, cause: string, surprise?: string}} Loop
 * @typedef {{firing: number, orderingWait: number, bankConflict: number, peConflict: number, backPressured: number, starved: number}} Usage
 * @typedef {Usage & {actor: number, node: number, slot: number}} Unit
 * @typedef {{from: number, to: number, edges: ?number[], route: ?number[]}} Wire
 * @typedef {[wire: number, sent: number, arrives: number, taken: number]} Token
 * @typedef {{thread: number, from: number, cut: boolean, firings: ?(?number[])[], tokens: ?Token[]}} Film
 * @typedef {{name: string, kernel: string, launches: number, cycles: number, mapped: boolean, profiled: boolean,
 *   actors: Actor[], edges: ?Edge[], loops: ?Loop[], units: Unit[], wires: ?Wire[], films: ?Film[]}} Configuration
 * @typedef {{name: string, columns: number, isGrid: boolean, nodes: {name: string, slots: number, port?: boolean}[]}} Fabric
 *
 * @typedef {'rf'|'mo'|'sw'|'race'} Relation
 * @typedef {{thread: number, when: string, cycle?: number, text: string, place: number, kernel?: string, actor?: string, fault?: boolean}} MemoryEvent
 * @typedef {{relation: Relation, from: number, to: number}} Arrow
 * @typedef {{note: string, events: ?MemoryEvent[], arrows: ?Arrow[]}} Execution
 * @typedef {{file: string, readable: boolean, lines: {number: number, text: string, place: number}[]}} Source
 *
 * @typedef {{count: number, cycles: string, iterations: string, perIteration: string, cause: string, explanation: string}} Cell
 * @typedef {{name: string, before: Cell, after: Cell, change: string, gained: ?string[], lost: ?string[]}} Row
 * @typedef {{before: {file: string}, after: {file: string}, parts: ?Row[], loops: ?Row[]}} Comparison
 *
 * @typedef {{comparison: ?Comparison, findings: Finding[], omissions: ?string[], run: ?Run, time: Time, configurations: ?Configuration[],
 *   loops: ?SourceLoop[], fabric: ?Fabric, memory: ?Execution, places: {file: string, line: number}[], sources: ?Source[]}} Page
 * @typedef {{x: number, y: number}} Point
 */

/** @type {Page} */
const page = JSON.parse(document.getElementById('data')?.textContent ?? '');
const configurations = page.configurations ?? [];

/** @type {[keyof Usage, string][]} */
const usageKinds = [
  ['firing', 'firing'], ['orderingWait', 'ordering wait'], ['bankConflict', 'bank conflict'],
  ['peConflict', 'PE conflict'], ['backPressured', 'back-pressured'], ['starved', 'starved'],
];

/** @type {[keyof Time, string][]} */
const timeKinds = [
  ['kernel', 'kernels'], ['host', 'host'], ['split', 'host between parts'],
  ['configuration', 'configuration'], ['waiting', 'waiting'], ['queued', 'waiting for a tile'],
];

/** A value that tells the views when it changes. @template T */
class Shared {
  /** @param {T} value */
  constructor(value) {
    this.value = value;
    /** @type {((value: T) => void)[]} */
    this.listeners = [];
  }

  /** @param {T} value */
  set(value) {
    this.value = value;
    this.listeners.forEach(listener => listener(value));
  }

  /** @param {(value: T) => void} listener */
  watch(listener) { this.listeners.push(listener); }
}

/**
 * What the user has picked: actors of the shown configuration, and the line, the PE, the loops or the
 * ordering edges that stood for them. The view that it was picked in does not scroll to it.
 * @typedef {{actors: number[], place?: number, node?: number, loops?: number[], edges?: number[],
 *   origin?: 'source'|'graph'|'finding'|'escape'}} Picked
 */

/**
 * One cycle of a film. A token's progress along its wire is 1 once it waits in the queue.
 * @typedef {{firing: number[], tokens: {wire: number, progress: number, count: number}[]}} Frame
 */

const shownTab = new Shared('');
/** The busiest at first. Its views are not started on a page that has none. */
const shown = new Shared(configurations[0]);
const picked = new Shared(/** @type {Picked} */ ({actors: []}));
const frame = new Shared(/** @type {Frame} */ ({firing: [], tokens: []}));

/** @param {Configuration} configuration */
function showConfiguration(configuration) {
  if (configuration !== shown.value) {
    picked.value = {actors: []};
    shown.set(configuration);
    picked.set(picked.value);
  }
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => unknown} test
 */
function indicesWhere(items, test) {
  return items.flatMap((item, index) => (test(item) ? [index] : []));
}

/**
 * Picks a line's actors, from the shown configuration if it has any.
 * @param {number} place
 * @param {Picked['origin']} [origin]
 */
function pickLine(place, origin) {
  const holder = [shown.value, ...configurations].find(c => c?.actors.some(actor => actor.place === place));
  if (holder) showConfiguration(holder);
  picked.set({actors: indicesWhere(holder?.actors ?? [], actor => actor.place === place), place, origin});
}

/** @param {number} node */
function pickNode(node) {
  const {actors, units} = shown.value;
  picked.set({actors: indicesWhere(actors, actor => units[actor.unit]?.node === node), node});
}

/** @param {number[]} loops The copies of one loop. */
function pickLoops(loops) {
  const place = shown.value.loops?.[loops[0] - 1].place;
  picked.set({actors: indicesWhere(shown.value.actors, actor => loops.includes(actor.loop)), loops, place});
}

/** Picks ordering edges, with the accesses that they join. @param {number[]} edges */
function pickOrdering(edges) {
  const {waiting, awaited} = accessesJoinedBy(edges);
  picked.set({actors: [...waiting, ...awaited].map(access => access.actor), edges, origin: 'graph'});
}

/** @param {Picked} choice */
function unitsOf(choice) {
  const {actors, units} = shown.value;
  if (choice.node !== undefined) return indicesWhere(units, unit => unit.node === choice.node);
  return [...new Set(choice.actors.map(id => actors[id].unit))].filter(unit => unit >= 0);
}

/** @param {number} place */
function placeName(place) {
  const {file, line} = page.places[place];
  return place ? `${file.split(/[\\/]/).pop()}:${line}` : 'an unknown line';
}

/** @param {number} n */
const grouped = n => n.toLocaleString('en');
/** @param {number} n @param {string} one @param {string} [many] */
const counted = (n, one, many = `${one}s`) => `${grouped(n)} ${n === 1 ? one : many}`;
/** @param {number} n */
const compact = n => (n < 1e4 ? String(n) : n.toLocaleString('en', {notation: 'compact', maximumSignificantDigits: 3}));
/** @param {number} n An interval, which is 0 if unknown. */
const interval = n => (n ? String(Number(n.toFixed(2))) : '–');
/** @param {number} part @param {number} whole */
const percent = (part, whole) => `${Math.round(100 * part / Math.max(whole, 1))}%`;
/** A share that is not nothing never reads as 0%. @param {number} part @param {number} whole */
const share = (part, whole) => (part > 0 && part < whole / 200 ? '<1%' : percent(part, whole));
/** @param {string} text @param {number} length */
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

