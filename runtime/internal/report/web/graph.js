// The dataflow graph, with its loops, critical cycles, ordering edges and tokens.

/** @param {Actor} actor */
const reasonLines = actor => actor.reason?.split('; ').map(reason => shortened(reason, 48)) ?? [];
/** @param {Actor} actor */
const lineLabel = actor => (actor.place ? `:${page.places[actor.place].line}` : '');

/** @param {Actor} actor */
function actorSize(actor) {
  const reasons = reasonLines(actor);
  const heading = 6.7 * actor.name.length + 5.8 * lineLabel(actor).length + 6;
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

/** @param {Box} from @param {Box} to @param {number} share Where along the top of its reader the edge arrives. @returns {Point[]} */
function edgeCurve(from, to, share) {
  if (to.y > from.y) {
    const start = {x: from.x + from.width / 2, y: from.y + from.height};
    const end = {x: to.x + to.width * share, y: to.y};
    const drop = end.y - start.y;
    if (drop < 3 * spacing.down || Math.abs(end.x - start.x) > 110) {
      const bend = Math.min(drop * 0.6, 70);
      return [start, {x: start.x, y: start.y + bend}, {x: end.x, y: end.y - bend}, end];
    }
    // Straight down it would pass behind the actors between, so it swings out on the left.
    const swing = Math.min(from.x, to.x) - Math.min(20 + drop / 5, 100);
    const [side, otherSide] = [from, to].map(box => ({x: box.x, y: box.y + box.height * (box === to ? share : 0.6)}));
    return [side, {x: swing, y: side.y + drop / 8}, {x: swing, y: otherSide.y - drop / 8}, otherSide];
  }
  const start = {x: from.x + from.width, y: from.y + from.height * 0.7};
  const end = {x: to.x + to.width, y: to.y + to.height * share * 0.7};
  const swing = Math.max(start.x, end.x) + Math.min(30 + (start.y - end.y) / 2.5, 130);
  return [start, {x: swing, y: start.y}, {x: swing, y: end.y}, end];
}

/** @param {Loop} loop */
function loopTitle(loop) {
  const pace = loop.achieved || loop.mapped || loop.recurrenceBound;
  const work = loop.width > 1 ? `${loop.width} iterations` : 'iteration';
  return `loop at ${placeName(loop.place)} · ${loop.iterations ? `${interval(pace)} cycles/${work}` : 'not run'}`;
}

class GraphView {
  constructor() {
    this.pane = byId('graph');
    this.root = svg('svg');
    this.tokens = svg('g', {class: 'tokens'});
    this.size = {width: 1, height: 1};
    this.zoom = 1;
    /** @type {SVGElement[]} */ this.actors = [];
    /** @type {SVGElement[]} */ this.edges = [];
    /** @type {SVGElement[]} */ this.loops = [];
    /** @type {Point[][]} */ this.curves = [];

    this.pane.append(this.root);
    this.addControls();
    shown.watch(configuration => this.draw(configuration));
    picked.watch(choice => this.highlight(choice));
    frame.watch(now => this.animate(now));
  }

  addControls() {
    const {pane} = this;
    byId('zoom-in').addEventListener('click', () => this.setZoom(this.zoom * 1.25));
    byId('zoom-out').addEventListener('click', () => this.setZoom(this.zoom / 1.25));
    byId('zoom-fit').addEventListener('click', () => this.fit(0.1));
    byId('loop').addEventListener('change', () => {
      this.showLoop(Number(inputById('loop').value));
      inputById('loop').value = '0';
    });
    pane.addEventListener('wheel', event => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      this.setZoom(this.zoom * 2 ** (-event.deltaY / 400));
    }, {passive: false});
    pane.addEventListener('pointermove', event => {
      if (event.buttons === 1 && event.target !== pane) pane.scrollBy(-event.movementX, -event.movementY);
    });
  }

  /** Keeps the middle of the pane where it is. @param {number} zoom */
  setZoom(zoom) {
    const {pane, size} = this;
    const middle = {x: (pane.scrollLeft + pane.clientWidth / 2) / this.zoom, y: (pane.scrollTop + pane.clientHeight / 2) / this.zoom};
    this.zoom = Math.min(Math.max(zoom, 0.05), 3);
    filled(this.root, {width: size.width * this.zoom, height: size.height * this.zoom}, []);
    pane.scrollTo(middle.x * this.zoom - pane.clientWidth / 2, middle.y * this.zoom - pane.clientHeight / 2);
  }

  /** Shows as much of the graph as it can without going below a zoom. @param {number} least */
  fit(least) {
    const {pane, size} = this;
    this.setZoom(Math.max(least, Math.min(1.1, (pane.clientWidth - 4) / size.width, (pane.clientHeight - 4) / size.height)));
  }

  /** @param {Configuration} configuration */
  draw(configuration) {
    const boxes = layOut(configuration, actorSize);
    const loops = configuration.loops ?? [];
    this.size = boxes.loops[0];
    this.loops = loops.map((loop, index) => this.drawLoop(loop, boxes.loops[index + 1]));
    this.actors = configuration.actors.map((actor, id) => this.drawActor(actor, id, boxes.actors[id]));
    this.drawEdges(configuration.edges ?? [], boxes.actors);
    const titles = this.loops.flatMap(loop => loop.lastElementChild ?? []);
    this.root.replaceChildren(arrowhead('edge-end'),
      svg('g', {}, this.loops), svg('g', {}, this.edges), svg('g', {class: 'loop'}, titles), svg('g', {}, this.actors), this.tokens);
    this.root.setAttribute('viewBox', `0 0 ${this.size.width} ${this.size.height}`);
    this.fit(0.85);
    this.pane.scrollTo((this.pane.scrollWidth - this.pane.clientWidth) / 2, 0);

    byId('absorbed-key').hidden = !configuration.mapped;
    byId('loop').hidden = loops.length < 2;
    byId('loop').replaceChildren(...['Loop', ...loops.map(loopTitle)].map((title, value) => html('option', {value}, [title])));
  }

  /** @param {Loop} loop @param {Box} box */
  drawLoop(loop, {x, y, width, height}) {
    return svg('g', {class: 'loop'}, [svg('rect', {x, y, width, height, rx: 8}), svg('text', {x: x + 9, y: y + 16}, [loopTitle(loop)])]);
  }

  /** @param {Actor} actor @param {number} id @param {Box} box */
  drawActor(actor, id, {x, y, width, height}) {
    const {absorbed, memory, critical} = actor;
    return svg('g', {
      'class': classes({actor, absorbed, memory, critical}), 'transform': `translate(${x} ${y})`, 'data-name': actor.name,
      'click': () => picked.set({actors: [id], origin: 'graph'}),
    }, [
      svg('title', {}, [`${actor.name} ${actor.detail ?? ''} at ${placeName(actor.place)}`]),
      svg('rect', {class: 'box', width, height, rx: 4}),
      svg('text', {x: 6, y: 15}, [actor.name]),
      svg('text', {'class': 'quiet', 'x': width - 6, 'y': 15, 'text-anchor': 'end'}, [lineLabel(actor)]),
      ...reasonLines(actor).map((reason, row) => svg('text', {class: 'reason', x: 6, y: 28 + 12 * row}, [reason])),
      ...(absorbed ? [] : this.drawUsage(shown.value.units[actor.unit], width, height)),
    ]);
  }

  /** Draws a bar along the bottom of an actor. @param {Unit} unit @param {number} width @param {number} height */
  drawUsage(unit, width, height) {
    const scale = (width - 8) / Math.max(shown.value.cycles, 1);
    let end = 4;
    return usageKinds.filter(([kind]) => unit[kind] * scale > 0.3).map(([kind]) => {
      const x = end;
      end += unit[kind] * scale;
      return svg('rect', {x, y: height - 7, width: end - x, height: 4, style: `fill: var(--${kind})`});
    });
  }

  /** @param {Edge[]} edges @param {Box[]} boxes */
  drawEdges(edges, boxes) {
    /** @type {Edge[][]} */
    const inputs = boxes.map(() => []);
    [...edges].sort((a, b) => boxes[a.from].x - boxes[b.from].x).forEach(edge => inputs[edge.to].push(edge));
    this.curves = edges.map(edge => edgeCurve(boxes[edge.from], boxes[edge.to], (inputs[edge.to].indexOf(edge) + 1) / (inputs[edge.to].length + 1)));
    const {actors} = shown.value;
    this.edges = edges.map((edge, id) => {
      const far = edges.length > 100 && Math.abs(boxes[edge.from].y - boxes[edge.to].y) > 220;
      const title = `${actors[edge.from].name} → ${actors[edge.to].name} (${edge.role})${edge.reason ? `: ${edge.reason}` : ''}`;
      const style = classes({edge, far, order: edge.reason, critical: edge.critical});
      const head = far && !edge.critical ? 'none' : 'url(#edge-end)';
      return svg('path', {'class': style, 'd': curvePath(this.curves[id]), 'marker-end': head}, [svg('title', {}, [title])]);
    });
  }

  /** @param {number} id From 1. */
  showLoop(id) {
    pickLine(shown.value.loops?.[id - 1].place ?? 0);
    reveal(this.pane, this.loops[id - 1]);
  }

  /** @param {Picked} choice */
  highlight({actors, origin}) {
    const only = actors.length === 1 ? actors[0] : -1;
    const edges = indicesWhere(shown.value.edges ?? [], edge => edge.from === only || edge.to === only);
    markOnly(this.root, 'selected', [...actors.map(id => this.actors[id]), ...edges.map(id => this.edges[id])]);
    if (origin === 'graph') return;
    // The first one ends up in sight, and so do the others if they lie near.
    [...actors.slice(-1), ...actors.slice(0, 1)].forEach(id => reveal(this.pane, this.actors[id]));
  }

  /** @param {Frame} now */
  animate({firing, tokens}) {
    const {units, wires} = shown.value;
    markOnly(this.root, 'firing', firing.flatMap(unit => this.actors[units[unit].actor] ?? []));
    this.tokens.replaceChildren(...tokens.flatMap(({wire, progress, count}) => {
      const path = wires?.[wire].edges;
      if (!path) return [];
      const along = progress * path.length;
      const step = Math.min(Math.floor(along), path.length - 1);
      const curve = this.curves[path[step]];
      // A waiting token stops short of the arrowhead.
      const last = 1 - Math.min(0.3, 14 / Math.hypot(curve[3].x - curve[0].x, curve[3].y - curve[0].y));
      return tokenMark(pointOnCurve(curve, Math.min(along - step, last)), count, 4.5);
    }));
  }
}

