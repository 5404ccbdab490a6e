// The dataflow graph, with its loops, critical cycles, ordering edges and tokens.

/** @param {Actor} actor */
const reasonLines = actor => actor.reason?.split('; ').map(reason => shortened(reason, 48)) ?? [];
/** @param {Actor} actor */
const lineLabel = actor => (actor.place ? `:${page.places[actor.place].line}` : '');

/** The numbers are the widths of a character in each of the three fonts. @param {PictureNode} node */
function nodeSize(node) {
  const actor = shown.value.actors[node.actors[0]];
  const reasons = reasonLines(actor);
  const heading = 6.7 * nameOfActors(node.actors).length + 5.8 * lineLabel(actor).length + 6;
  return {width: Math.ceil(Math.max(heading, ...reasons.map(reason => 5.9 * reason.length)) + 12), height: reasons.length ? 29 + 12 * reasons.length : 26};
}

/** @param {Point[]} curve @param {number} t From 0 to 1. @returns {Point} */
function pointOnCurve(curve, t) {
  const weights = [(1 - t) ** 3, 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t ** 2, t ** 3];
  return {
    x: curve.reduce((sum, point, i) => sum + weights[i] * point.x, 0),
    y: curve.reduce((sum, point, i) => sum + weights[i] * point.y, 0),
  };
}

/** @param {Box} from @param {Box} to @param {number} along Where along the top of its reader the edge arrives. @returns {Point[]} */
function edgeCurve(from, to, along) {
  if (to.y > from.y) {
    const start = {x: from.x + from.width / 2, y: from.y + from.height};
    const end = {x: to.x + to.width * along, y: to.y};
    const drop = end.y - start.y;
    if (drop < 3 * spacing.down || Math.abs(end.x - start.x) > 110) {
      const bend = Math.min(drop * 0.6, 70);
      return [start, {x: start.x, y: start.y + bend}, {x: end.x, y: end.y - bend}, end];
    }
    // Straight down it would pass behind the actors between, so it swings out on the left.
    const swing = Math.min(from.x, to.x) - Math.min(20 + drop / 5, 100);
    const [side, otherSide] = [from, to].map(box => ({x: box.x, y: box.y + box.height * (box === to ? along : 0.6)}));
    return [side, {x: swing, y: side.y + drop / 8}, {x: swing, y: otherSide.y - drop / 8}, otherSide];
  }
  const start = {x: from.x + from.width, y: from.y + from.height * 0.7};
  const end = {x: to.x + to.width, y: to.y + to.height * along * 0.7};
  const swing = Math.max(start.x, end.x) + Math.min(30 + (start.y - end.y) / 2.5, 130);
  return [start, {x: swing, y: start.y}, {x: swing, y: end.y}, end];
}

/** @param {Loop[]} copies At least one. */
const busiestLoop = copies => copies.reduce((busiest, copy) => (copy.ownCycles > busiest.ownCycles ? copy : busiest));

/** @param {number[]} ids The copies of one loop. The title has the pace of the busiest. */
function loopTitle(ids) {
  const copies = ids.flatMap(id => shown.value.loops?.[id - 1] ?? []);
  const loop = busiestLoop(copies);
  const pace = loop.achieved || loop.mapped || loop.recurrenceBound;
  const work = loop.width > 1 ? `${loop.width} iterations` : 'iteration';
  const name = `${ids.length > 1 ? `${ids.length} loops` : 'loop'} at ${placeName(loop.place)}`;
  return `${name} · ${copies.some(copy => copy.iterations) ? `${interval(pace)} cycles/${work}` : 'not run'}`;
}

/** Sorts drawn things from the top down, which is the order in which the arrow keys visit them. @param {SVGElement[]} elements @param {Point[]} places */
function inReadingOrder(elements, places) {
  return [...elements.keys()].sort((a, b) => places[a].y - places[b].y || places[a].x - places[b].x).map(index => elements[index]);
}

class GraphView {
  constructor() {
    this.root = svg('svg');
    this.viewport = new Viewport(byId('graph'), this.root);
    this.tokens = svg('g', {class: 'tokens'});
    this.nodeGroup = svg('g');
    this.picture = pictureOf(shown.value, false);
    /** @type {{nodes: Box[], frames: Box[]}} */ this.boxes = {nodes: [], frames: []};
    /** @type {SVGElement[]} */ this.nodes = [];
    /** @type {SVGElement[]} */ this.links = [];
    /** @type {SVGElement[]} */ this.frames = [];
    /** @type {Point[][]} By link. */ this.curves = [];
    // A hidden pane has no size, so the view is chosen when it next appears.
    this.needsView = false;

    byId('graph').append(this.root);
    this.addControls();
    shown.watch(configuration => {
      const worthFolding = 0.2;
      byId('fold-choice').hidden = repeatedShare(configuration) === 0;
      inputById('fold').checked = repeatedShare(configuration) >= worthFolding;
      this.draw();
    });
    picked.watch(choice => this.highlight(choice));
    frame.watch(now => this.animate(now));
    shownTab.watch(tab => tab === 'kernel' && this.nodes.length && this.bringIntoView(picked.value));
  }

  addControls() {
    const {viewport} = this;
    byId('zoom-in').addEventListener('click', () => viewport.zoomBy(1.25));
    byId('zoom-out').addEventListener('click', () => viewport.zoomBy(1 / 1.25));
    byId('zoom-whole').addEventListener('click', () => viewport.fit(viewport.whole));
    byId('zoom-fit').addEventListener('click', () => {
      const areas = this.areasOf(picked.value);
      viewport.fit(areas.length ? areaAround(areas) : viewport.whole);
    });
    byId('loop').addEventListener('change', () => {
      const chosen = this.picture.frames[Number(inputById('loop').value) - 1];
      if (chosen) pickLoops(chosen.loops);
      else picked.set({actors: []});
    });
    byId('fold').addEventListener('change', () => {
      this.draw();
      this.highlight({...picked.value, origin: undefined});
      this.animate(frame.value);
    });
    this.root.addEventListener('click', ({target}) => {
      if (target instanceof Element && !target.closest('[role=button]')) picked.set({actors: [], origin: 'graph'});
    });
  }

  draw() {
    this.picture = pictureOf(shown.value, inputById('fold').checked);
    const {nodes, links, frames} = this.picture;
    const titles = frames.map(({loops}) => loopTitle(loops));
    this.boxes = layOut(this.picture, nodeSize, titles.map(title => 7 * title.length + 20));
    const frameBoxes = this.boxes.frames.slice(1);
    this.frames = frameBoxes.map(({x, y, width, height}) => svg('rect', {class: 'loop', x, y, width, height, rx: 8}));
    this.nodes = nodes.map((node, id) => this.drawNode(node, this.boxes.nodes[id]));
    this.curves = this.routeLinks();
    this.links = links.map((link, id) => this.drawLink(link, this.curves[id]));
    this.nodeGroup = withArrowKeys(svg('g', {role: 'group', 'aria-label': 'Actors'}, inReadingOrder(this.nodes, this.boxes.nodes)));
    this.root.replaceChildren(
      arrowhead('edge-end'), svg('g', {}, this.frames),
      withArrowKeys(svg('g', {role: 'group', 'aria-label': 'Ordering edges'}, this.links)),
      svg('g', {class: 'loop-titles'}, frameBoxes.map(({x, y}, index) => svg('text', {x: x + 9, y: y + 16}, [titles[index]]))),
      this.nodeGroup, this.tokens);
    this.needsView = true;
    this.bringIntoView({actors: []});

    byId('absorbed-key').hidden = !shown.value.mapped;
    byId('loop').hidden = frames.length === 0;
    byId('loop').replaceChildren(...['Go to a loop', ...titles].map((title, value) => html('option', {value}, [title])));
  }

  /** @param {PictureNode} node @param {Box} box */
  drawNode({actors: ids, critical}, {x, y, width, height}) {
    const {actors, units} = shown.value;
    const actor = actors[ids[0]];
    const name = nameOfActors(ids);
    const own = ids.filter(id => !actors[id].absorbed).map(id => units[actors[id].unit]);
    const description = `${name} ${actor.detail ?? ''} at ${placeName(actor.place)}`;
    return svg('g', {
      ...itemAttributes(description),
      'class': classes({actor, critical, memory: actor.memory, absorbed: own.length === 0}), 'transform': `translate(${x} ${y})`, 'data-name': name,
      'click': () => picked.set({actors: ids, origin: 'graph'}),
    }, [
      svg('title', {}, [description]),
      ...(ids.length > 1 ? [svg('rect', {class: 'copies', x: 3, y: -3, width, height, rx: 4})] : []),
      svg('rect', {class: 'box', width, height, rx: 4}),
      svg('text', {x: 6, y: 15}, [name]),
      svg('text', {'class': 'quiet', 'x': width - 6, 'y': 15, 'text-anchor': 'end'}, [lineLabel(actor)]),
      ...reasonLines(actor).map((reason, row) => svg('text', {class: 'reason', x: 6, y: 28 + 12 * row}, [reason])),
      ...this.drawUsage(own, width, height),
    ]);
  }

  /** Draws the mean usage of some units as a bar along the bottom of a node. @param {Unit[]} units @param {number} width @param {number} height */
  drawUsage(units, width, height) {
    const scale = (width - 8) / Math.max(shown.value.cycles * units.length, 1);
    let end = 4;
    return usageKinds.flatMap(([kind]) => {
      const x = end;
      end += scale * units.reduce((sum, unit) => sum + unit[kind], 0);
      return end - x > 0.3 ? [svg('rect', {x, y: height - 7, width: end - x, height: 4, style: `fill: var(--${kind})`})] : [];
    });
  }

  /** The links into a node arrive side by side, in the order of their sources. */
  routeLinks() {
    const {links} = this.picture;
    const boxes = this.boxes.nodes;
    const inputs = Map.groupBy([...links].sort((a, b) => boxes[a.from].x - boxes[b.from].x), link => link.to);
    return links.map(link => {
      const siblings = inputs.get(link.to) ?? [];
      return edgeCurve(boxes[link.from], boxes[link.to], (siblings.indexOf(link) + 1) / (siblings.length + 1));
    });
  }

  /** @param {PictureLink} link @param {Point[]} curve */
  drawLink({from, to, edges: ids}, curve) {
    const edges = ids.flatMap(id => shown.value.edges?.[id] ?? []);
    const critical = edges.some(edge => edge.critical);
    const far = this.picture.links.length > 100 && Math.abs(curve[0].y - curve[3].y) > 220;
    const d = curvePath(curve);
    const line = svg('path', {'class': 'stroke', d, 'marker-end': far && !critical ? 'none' : 'url(#edge-end)'});
    const style = classes({edge: true, far, critical, order: edges[0].reason});
    if (!edges[0].reason) {
      const ends = [from, to].map(node => nameOfActors(this.picture.nodes[node].actors));
      return svg('g', {class: style}, [svg('title', {}, [`${ends.join(' → ')} (${edges[0].role})`]), line]);
    }
    // Naming the accesses takes a search, which waits until someone asks.
    const title = svg('title');
    const describe = () => {
      title.textContent = describeOrdering(ids);
      title.parentElement?.setAttribute('aria-label', title.textContent);
    };
    const attributes = {...itemAttributes('ordering edge'), class: style, pointerenter: describe, focus: describe, click: () => pickOrdering(ids)};
    return svg('g', attributes, [title, svg('path', {class: 'target', d}), line]);
  }

  /** @param {Picked} choice */
  nodesOf({actors}) { return [...new Set(actors.map(id => this.picture.nodeOf[id]))]; }

  /** Of one node, every link. Of several, those that join them. @param {Picked} choice */
  linksOf(choice) {
    const {links, linkOf} = this.picture;
    if (choice.edges) return choice.edges.map(id => linkOf[id]);
    if (choice.loops) return [];
    const nodes = new Set(this.nodesOf(choice));
    if (nodes.size === 1) return indicesWhere(links, link => nodes.has(link.from) || nodes.has(link.to));
    const actors = new Set(choice.actors);
    return indicesWhere(shown.value.edges ?? [], edge => actors.has(edge.from) && actors.has(edge.to)).map(id => linkOf[id]);
  }

  /** What must be in sight to see a choice. @param {Picked} choice @returns {Area[]} */
  areasOf(choice) {
    if (choice.loops) return choice.loops.map(id => this.boxes.frames[this.picture.frameOf[id]]);
    const nodes = this.nodesOf(choice);
    const bends = nodes.length > 1 ? this.linksOf(choice).map(link => pointOnCurve(this.curves[link], 0.5)) : [];
    return [...nodes.map(node => this.boxes.nodes[node]), ...bends.map(bend => ({...bend, width: 0, height: 0}))];
  }

  /** @param {Picked} choice */
  highlight(choice) {
    const {frameOf} = this.picture;
    const nodes = this.nodesOf(choice).map(node => this.nodes[node]);
    const frames = (choice.loops ?? []).map(id => this.frames[frameOf[id] - 1]);
    markOnly(this.root, 'selected', choice.loops ? frames : [...nodes, ...this.linksOf(choice).map(link => this.links[link])]);
    this.root.classList.toggle('has-ring', choice.origin === 'finding' && choice.actors.every(id => shown.value.actors[id].critical));
    setTabStop(this.nodeGroup, nodes[0]);
    const loops = choice.loops ?? choice.actors.map(id => shown.value.actors[id].loop);
    inputById('loop').value = String(loops.length && loops.every(id => frameOf[id] === frameOf[loops[0]]) ? frameOf[loops[0]] : 0);
    if (choice.origin !== 'graph') this.bringIntoView(choice);
  }

  /** @param {Picked} choice */
  bringIntoView(choice) {
    if (shownTab.value !== 'kernel') return;
    if (this.needsView) this.viewport.reset(this.boxes.frames[0]);
    this.needsView = false;
    const leastReadable = 0.5;
    const areas = this.areasOf(choice);
    if (areas.length) this.viewport.reveal(areas, choice.origin === 'finding' ? 0 : leastReadable);
  }

  /** A folded link shows the tokens of its first edge, since those of all its copies would hide each other. @param {Frame} now */
  animate({firing, tokens}) {
    const {units, wires} = shown.value;
    const {nodeOf, linkOf, links} = this.picture;
    markOnly(this.root, 'firing', firing.flatMap(unit => this.nodes[nodeOf[units[unit].actor]] ?? []));
    this.tokens.replaceChildren(...tokens.flatMap(({wire, progress, count}) => {
      const path = wires?.[wire].edges;
      if (!path) return [];
      const along = progress * path.length;
      const step = Math.min(Math.floor(along), path.length - 1);
      if (links[linkOf[path[step]]].edges[0] !== path[step]) return [];
      const curve = this.curves[linkOf[path[step]]];
      // A waiting token stops short of the arrowhead.
      const last = 1 - Math.min(0.3, 14 / Math.hypot(curve[3].x - curve[0].x, curve[3].y - curve[0].y));
      return tokenMark(pointOnCurve(curve, Math.min(along - step, last)), count, 4.5);
    }));
  }
}
