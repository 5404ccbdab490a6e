// Lays a graph out in layers, by loop nest: a loop is laid out first, and is then one box in its parent.

/**
 * An actor or a loop. Its place is relative to its parent until the layout is done.
 * @typedef {{x: number, y: number, width: number, height: number, parent: ?Box, depth: number,
 *   children: Box[], before: Box[], after: Box[], layer: number, critical: boolean, rank: number}} Box Its rank is the number of its first node.
 */

const spacing = {across: 14, down: 24, padding: 14, title: 24, swing: 56, rowWidth: 560};

/** @param {?Box} parent @param {{width: number, height: number}} size @returns {Box} */
function newBox(parent, size) {
  /** @type {Box} */
  const box = {
    x: 0, y: 0, ...size, parent, depth: parent ? parent.depth + 1 : 0, children: [], before: [], after: [], layer: -1, critical: false,
    rank: Infinity,
  };
  parent?.children.push(box);
  return box;
}

/**
 * @param {Picture} picture
 * @param {(node: PictureNode) => {width: number, height: number}} sizeOf
 * @param {number[]} titleWidths Of the picture's frames.
 * @returns {{nodes: Box[], frames: Box[]}} Frame 0 is the whole graph.
 */
function layOut(picture, sizeOf, titleWidths) {
  const frames = [newBox(null, {width: 0, height: 0})];
  picture.frames.forEach(({parent}, index) => frames.push(newBox(frames[parent], {width: titleWidths[index], height: 0})));
  const nodes = picture.nodes.map((node, rank) => Object.assign(newBox(frames[node.loop], sizeOf(node)), {critical: node.critical, rank}));
  for (const {parent, rank} of nodes) {
    for (let box = parent; box; box = box.parent) box.rank = Math.min(box.rank, rank);
  }
  for (const {from, to, back} of picture.links) {
    if (!back && from !== to) connect(nodes[from], nodes[to]);
  }
  [...frames].reverse().forEach(arrange);
  for (const box of [...frames, ...nodes]) {
    box.x += box.parent?.x ?? 0;
    box.y += box.parent?.y ?? 0;
  }
  return {nodes, frames};
}

/** Connects the two siblings that hold the ends of an edge. @param {Box} from @param {Box} to */
function connect(from, to) {
  while (from.parent && to.parent && from.parent !== to.parent) {
    if (from.depth >= to.depth) from = from.parent;
    else to = to.parent;
  }
  from.after.push(to);
  to.before.push(from);
}

/** Puts each box below those that feed it. @param {Box[]} boxes @returns {Box[][]} */
function layersOf(boxes) {
  const unmet = new Map([...boxes].sort((a, b) => a.rank - b.rank).map(box => [box, box.before.length]));
  const order = boxes.filter(box => box.before.length === 0);
  order.forEach(box => unmet.delete(box));
  for (let next = 0; next < boxes.length; next++) {
    // Folding, or treating a loop as one box, can close a cycle, which is opened at the box that comes first in the graph.
    if (next === order.length) order.push(...[...unmet.keys()].slice(0, 1));
    const box = order[next];
    unmet.delete(box);
    box.layer = box.before.reduce((layer, feeder) => Math.max(layer, feeder.layer + 1), 0);
    for (const reader of box.after.filter(other => unmet.has(other))) {
      unmet.set(reader, (unmet.get(reader) ?? 0) - 1);
      if (unmet.get(reader) === 0) order.push(reader);
    }
  }
  // A box sinks towards its readers where that shortens more edges than it lengthens.
  for (const box of order.reverse()) {
    if (box.after.length >= Math.max(box.before.length, 1)) {
      box.layer = Math.max(box.layer, box.after.reduce((layer, reader) => Math.min(layer, reader.layer - 1), Infinity));
    }
  }
  /** @type {Box[][]} */
  const layers = [];
  boxes.forEach(box => (layers[box.layer] ??= []).push(box));
  return layers.filter(layer => layer);
}

/** Breaks a wide layer into rows. @param {Box[]} layer */
function rowsOf(layer) {
  /** @type {Box[][]} */
  const rows = [];
  let width = Infinity;
  for (const box of layer) {
    if (width + box.width > spacing.rowWidth) {
      rows.push([]);
      width = 0;
    }
    rows[rows.length - 1].push(box);
    width += box.width + spacing.across;
  }
  return rows;
}

/** Places a loop's boxes, and works out its size. @param {Box} loop */
function arrange(loop) {
  /** @type {Set<Box>} */
  const placed = new Set();
  let y = loop.parent ? spacing.title + spacing.padding : spacing.padding;
  for (const layer of layersOf(loop.children)) {
    for (const box of layer) {
      const feeders = box.before.filter(feeder => placed.has(feeder));
      const centre = feeders.reduce((sum, feeder) => sum + feeder.x + feeder.width / 2, 0) / Math.max(feeders.length, 1);
      box.x = centre - box.width / 2;
    }
    // The critical cycle keeps to the right, where its edge to the next iteration runs.
    layer.sort((a, b) => Number(a.critical) - Number(b.critical) || a.x + a.width / 2 - (b.x + b.width / 2));
    for (const row of rowsOf(layer)) {
      spread(row);
      row.forEach(box => placed.add(Object.assign(box, {y})));
      y += Math.max(...row.map(box => box.height)) + spacing.down;
    }
  }
  const left = loop.children.reduce((least, box) => Math.min(least, box.x), 0);
  const right = loop.children.reduce((most, box) => Math.max(most, box.x + box.width), 0);
  // Long edges swing out at the sides, though a wide loop gets no wider for them.
  loop.width = Math.max(loop.width, right - left + 2 * (right - left < 450 || !loop.parent ? spacing.swing : spacing.padding));
  loop.height = y - spacing.down + spacing.padding;
  loop.children.forEach(box => { box.x += (loop.width - left - right) / 2; });
}

/** Packs a row around where its boxes want to be, drawn towards the middle so that a graph does not drift. @param {Box[]} row */
function spread(row) {
  const pull = 0.7;
  const centre = pull * row.reduce((sum, box) => sum + box.x + box.width / 2, 0) / row.length;
  let x = centre - (row.reduce((sum, box) => sum + box.width + spacing.across, 0) - spacing.across) / 2;
  for (const box of row) {
    box.x = Math.round(x);
    x += box.width + spacing.across;
  }
}

